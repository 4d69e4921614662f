/* A figure that two outputs show is the same in both, over made-up runs with ranks, teams, plain
   threads and sleeping ones. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "test/support/browser.h"
#include "test/support/json_output.h"
#include "test/support/made_records.h"
#include "test/support/testing.h"

enum {
    ROOT,
    THREAD_ROOT,
    MAIN,
    SETUP,
    SOLVE,
    SERVE,
    INIT,
    REDUCE,
    PARALLEL,
    BARRIER,
    IDLE,
    JOIN,
    BLOCKED,
    REGIONS
};

enum role {
    FIRST,
    TEAM_MEMBER,
    PLAIN_WORKER,
    JOINER,
    SLEEPER
};

struct job {
    struct writer out;
    uint64_t random;
    int ranks; /* 0 outside MPI */
    bool has_team;
};

static void put_shared_block(struct writer *out)
{
    static const struct {
        enum region_kind kind;
        const char *name;
    } regions[REGIONS] = {
        {KIND_ROOT, "(program)"},   {KIND_ROOT, "(thread)"},     {KIND_ROUTINE, "main"},
        {KIND_ROUTINE, "setup"},    {KIND_ROUTINE, "solve"},     {KIND_ROUTINE, "serve"},
        {KIND_MPI, "MPI_Init"},     {KIND_MPI, "MPI_Allreduce"}, {KIND_OPENMP, "omp parallel"},
        {KIND_WAIT, "omp barrier"}, {KIND_WAIT, "omp idle"},     {KIND_WAIT, "join wait"},
        {KIND_WAIT, "(blocked)"}};
    size_t block = format_begin_block(out), section = format_begin_section(out, SECTION_REGIONS);
    for (unsigned i = 0; i < REGIONS; i++)
        put_region(out, regions[i].kind, regions[i].name,
                   regions[i].kind == KIND_ROUTINE ? 10 * i : 0);
    format_end_section(out, section);
    format_end_block(out, block, BLOCK_SHARED);
}

/* Returns its whole time. */
static uint64_t put_thread(struct job *job, uint64_t number, enum role role)
{
    /* For each node: how far back its parent is, its region, and its most time in milliseconds. */
    const int mpi = job->ranks ? 1 : 0, team = job->has_team;
    const int nodes[][8][3] = {
        [FIRST] = {{0, ROOT, 1},
                   {1, MAIN, 50},
                   {1, SETUP, 2000},
                   {2, mpi ? INIT : SERVE, 300},
                   {3, mpi ? REDUCE : BLOCKED, 3000},
                   {4, team ? PARALLEL : JOIN, 100},
                   {team ? 1 : 5, SOLVE, 4000},
                   {team ? 2 : 6, team ? BARRIER : SERVE, 1000}},
        [TEAM_MEMBER] = {{0, THREAD_ROOT, 1},
                         {1, IDLE, 900},
                         {2, PARALLEL, 10},
                         {1, SOLVE, 900},
                         {2, BARRIER, 200}},
        [PLAIN_WORKER] = {{0, THREAD_ROOT, 1}, {1, SOLVE, 3000}, {1, BLOCKED, 300}},
        [JOINER] = {{0, THREAD_ROOT, 1}, {1, SERVE, 100}, {1, JOIN, 5000}},
        [SLEEPER] = {{0, THREAD_ROOT, 1}, {1, BLOCKED, 5000}},
    };
    uint64_t count = 0, time = 0;
    while (count < LENGTH(nodes[role]) && nodes[role][count][2])
        count++;
    size_t section = format_begin_section(&job->out, SECTION_THREAD);
    PUT_NUMBERS(&job->out, number, 1000 + number, 1, 0, 1, 0, count);
    for (const int(*node)[3] = nodes[role]; node < nodes[role] + count; node++) {
        uint64_t half = (uint64_t)(*node)[2] * SECOND / 2000;
        time += put_node(&job->out, (uint64_t)(*node)[0], (uint64_t)(*node)[1],
                         (*node)[1] != BLOCKED, half + next_random(&job->random, half));
    }
    format_end_section(&job->out, section);
    return time;
}

static void generate_run(uint64_t seed)
{
    struct job job = {
        .random = seed, .ranks = seed % 3 ? 2 + (int)(seed % 4) : 0, .has_team = seed % 2};
    FILE *file = begin_job_file("run", &job.out);
    put_shared_block(&job.out);
    for (uint64_t rank = 0; rank < (job.ranks ? (uint64_t)job.ranks : 1); rank++) {
        size_t block = format_begin_block(&job.out);
        put_pair(&job.out, SECTION_METRICS, "TIME", "");
        uint64_t number = 0, wall = put_thread(&job, number++, FIRST);
        for (enum role role = job.has_team ? TEAM_MEMBER : PLAIN_WORKER; role <= SLEEPER; role++)
            for (uint64_t left = next_random(&job.random, 3) + (role == TEAM_MEMBER); left; left--)
                put_thread(&job, number++, role);
        size_t section = format_begin_section(&job.out, SECTION_PROCESS);
        PUT_NUMBERS(&job.out, rank + 1, job.ranks ? rank + 1 : 0, (uint64_t)job.ranks, 1000 + rank,
                    999, 0, STATE_FINISHED, 0, 1700000000 * SECOND, wall, wall, 0,
                    1000000 + next_random(&job.random, 1000000), 0, REGIONS);
        format_end_section(&job.out, section);
        format_end_block(&job.out, block, BLOCK_PROCESS);
    }
    end_job_file(file, &job.out);
}

static void assert_same(double a, double b, const char *what)
{
    ck_assert_msg(fabs(a - b) <= 1e-5 * fabs(b) + 1e-9, "%s: %.9g and %.9g", what, a, b);
}

static char *percentage(double fraction)
{
    return text_of("%.1f%%", 100 * fraction);
}

/* The line of the text that holds `part`, from `start` on. */
static char *line_with(const char *text, const char *start, const char *part)
{
    const char *at = strstr(strstr(text, start) ?: "", part);
    ck_assert_msg(at, "no '%s' after '%s' in:\n%s", part, start, text);
    while (at > text && at[-1] != '\n')
        at--;
    return text_of("%.*s", (int)strcspn(at, "\n"), at);
}

static json_t *row_with(json_t *rows, const char *key, const char *start)
{
    size_t i;
    json_t *row;
    json_array_foreach (rows, i, row)
        if (!strncmp(text_at(row, key), start, strlen(start)))
            return row;
    ck_abort_msg("no row has the %s %s", key, start);
}

struct outputs {
    json_t *summary, *views, *page;
    const char *summary_text, *report;
};

static double share_in_page(json_t *page, const char *name)
{
    size_t row = 0;
    while (
        strcmp(text_at(page, text_of("regions.%.0f.name",
                                     number_at(page, text_of("profiles.0.rows.region.%zu", row)))),
               name) != 0)
        row++;
    return number_at(page, text_of("profiles.0.shares.0.exclusive.%zu", row));
}

static void check_hot_spots(const struct outputs *outputs)
{
    ck_assert_uint_gt(length_at(outputs->summary, "hot_spots"), 0);
    for (size_t i = 0; i < length_at(outputs->summary, "hot_spots"); i++) {
        const char *name = text_at(outputs->summary, text_of("hot_spots.%zu.name", i));
        double share = number_at(outputs->summary, text_of("hot_spots.%zu.share", i));
        ASSERT_CONTAINS(line_with(outputs->summary_text, "Hot spots", name), percentage(share));
        ASSERT_CONTAINS(line_with(outputs->report, "HOT SPOTS", name), percentage(share));
        assert_same(number_at(outputs->page, text_of("summary.hot_spots.%zu.share", i)), share,
                    name);
        assert_same(share_in_page(outputs->page, name), share, name);
    }
}

static void check_mpi(const struct outputs *outputs)
{
    double share = number_at(outputs->summary, "shares.mpi");
    ASSERT_CONTAINS(line_with(outputs->summary_text, "The time of", "  MPI  "), percentage(share));
    ASSERT_CONTAINS(RUN("pprof --mpi run"), text_of("MPI takes %s of", percentage(share)));
    assert_same(number_at(outputs->views, "mpi.figures.share.value"), share, "MPI's share");
    assert_same(number_at(outputs->page, "mpi.0.0.figures.share.value"), share,
                "MPI's share in the page");
    json_t *collective =
        row_with(json_at(outputs->views, "mpi.tables.classes.rows"), "class", "collective");
    assert_same(number_at(collective, "share"), share, "the share of collectives");
    assert_same(number_at(collective, "time"),
                number_at(outputs->summary, "sections.mpi.figures.collective.value"), "their time");
}

static void check_threads(const struct outputs *outputs)
{
    json_t *rows = json_at(outputs->views, "openmp.tables.division.rows");
    double work = number_at(outputs->summary, "sections.threads.figures.work.value"), waiting = 0;
    assert_same(number_at(row_with(rows, "part", "work"), "share"), work, "work");
    assert_same(number_at(outputs->page, "openmp.0.0.tables.division.rows.0.share"), work,
                "work in the page");
    ASSERT_CONTAINS(line_with(RUN("pprof --openmp run"), "TIME OF", "  work"), percentage(work));
    assert_same(number_at(row_with(rows, "part", "waiting: barriers"), "share"),
                number_at(outputs->summary, "sections.threads.figures.barriers.value"), "barriers");
    for (size_t i = 0; i < length_at(outputs->views, "openmp.tables.threads.rows"); i++)
        waiting += number_at(outputs->views, text_of("openmp.tables.threads.rows.%zu.waiting", i));
    assert_same(number_at(outputs->views, "openmp.figures.waiting.value"), waiting,
                "the threads' waiting");
}

static void check_wholes(const struct outputs *outputs)
{
    const char *key;
    json_t *share;
    double sum = 0;
    json_object_foreach (json_at(outputs->summary, "shares"), key, share) {
        sum += json_number_value(share);
        assert_same(json_number_value(json_at(outputs->page, text_of("summary.shares.%s", key))),
                    json_number_value(share), key);
    }
    assert_same(sum, 1, "the parts");
    json_t *setup = row_with(json_at(outputs->views, "by.tables.groups.rows"), "name", "setup");
    assert_same(number_at(setup, "share"), share_in_page(outputs->page, "setup"), "setup's share");
    assert_same(number_at(setup, "exclusive"),
                strtod(RUN("pprof -d run | awk '$8 == \"setup\" { sum += $5 } END { printf "
                           "\"%%.9f\", sum / 1e6 }'"),
                       NULL),
                "setup's time");
    assert_same(number_at(outputs->views, "memory.figures.resident.value"),
                number_at(outputs->summary, "sections.memory.figures.peak.value"), "memory");
    assert_same(number_at(JSON_FROM("prof diff --json run run"), "total.after"),
                number_at(outputs->page, "run.wall_seconds"), "wall time");
}

START_TEST(figures_agree_between_outputs)
{
    generate_run((uint64_t)_i + 1);
    RUN("prof html run");
    struct outputs outputs = {JSON_FROM("prof summary --json run"),
                              JSON_FROM("pprof --json --mpi --openmp --memory --by routine run"),
                              parse_json(data_of_page("report.html")), RUN("prof summary run"),
                              RUN("pprof run")};
    check_hot_spots(&outputs);
    check_wholes(&outputs);
    if (number_at(outputs.summary, "run.ranks") > 0)
        check_mpi(&outputs);
    if (_i % 2 == 0)
        check_threads(&outputs);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(figures_agree_between_outputs, 24);
}
