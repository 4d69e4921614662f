/* The exports of whole profiles. TAU_PPROF names TAU's own pprof, to check against. */
#include <stdlib.h>
#include <string.h>

#include "test/support/json_output.h"
#include "test/support/large_profile.h"
#include "test/support/table.h"
#include "test/support/tau_files.h"
#include "test/support/testing.h"

static struct table csv_of(const char *run)
{
    return table_parse(RUN("prof export --format csv %s", run));
}

/* Of exclusive time, in a generated run named "run". */
static double generate_total(int ranks)
{
    generate_large_profile("run", ranks, 30);
    struct table table = csv_of("run");
    return table_sum(&table, "name=*", "exclusive");
}

static void assert_same_rows(const struct table *ours, const struct table *theirs)
{
    static const char *const texts[] = {"rank", "pid",    "kind",  "file",
                                        "line", "metric", "calls", "child_calls"};
    ck_assert_uint_eq(ours->row_count, theirs->row_count);
    for (size_t row = 1; row < ours->row_count; row++) {
        for (size_t i = 0; i < LENGTH(texts); i++)
            ck_assert_str_eq(table_cell(ours, row, texts[i]), table_cell(theirs, row, texts[i]));
        ck_assert_str_eq(table_cell(ours, row, "exclusive"), table_cell(theirs, row, "exclusive"));
        ck_assert_str_eq(table_cell(ours, row, "inclusive"), table_cell(theirs, row, "inclusive"));
    }
}

START_TEST(a_run_survives_taus_format)
{
    save_file("app.c", "#include <unistd.h>\n"
                       "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
                       "int main(void) { if (fork()) usleep(1000); return fib(8) != 21; }\n");
    RUN("prof_cc.sh --prof-all app.c -o app && PROF_METRICS=TIME:CPU_TIME ./app '<&>' | cat");
    RUN("prof export --format tau && ls tau-profiles/MULTI__CPU_TIME/profile.0.1.0");
    struct table ours = csv_of(""), theirs = csv_of("tau-profiles");
    assert_same_rows(&ours, &theirs);
    ck_assert_str_eq(text_at(JSON_FROM("prof export -f json tau-profiles"), "run.command"),
                     "./app '<&>'");
    ASSERT_CONTAINS(shell("prof export --format tau").errors, "already holds TAU profiles");
}
END_TEST

START_TEST(paths_and_events_survive_too)
{
    generate_total(3);
    RUN("prof export -f tau -o tau run");
    ck_assert_str_eq(RUN("prof export -f folded run | grep main"),
                     RUN("prof export -f folded tau | grep main"));
    ck_assert(json_equal(json_at(JSON_FROM("prof export -f json run"), "threads.1.events"),
                         json_at(JSON_FROM("prof export -f json tau"), "threads.1.events")));
}
END_TEST

START_TEST(folded_stacks_add_up)
{
    double total = generate_total(3);
    ASSERT_CONTAINS(RUN("prof export -f folded run"), "\nmain;routine_0;MPI_Sendrecv 150000\n");
    ASSERT_NEAR(atof(RUN("prof export -f folded run | awk '{ sum += $NF } END { print sum }'")),
                total * 1e6, 1e-5);
}
END_TEST

/* The exclusive nanoseconds of a frame, from events that must nest. */
static double time_in_events(json_t *file, json_t *profile, const char *name)
{
    size_t at, open[64], depth = 0;
    json_t *event;
    double now = 0, time = 0;
    json_array_foreach (json_at(profile, "events"), at, event) {
        ck_assert_double_ge(number_at(event, "at"), now);
        if (depth &&
            !strcmp(text_at(file, text_of("shared.frames.%zu.name", open[depth - 1])), name))
            time += number_at(event, "at") - now;
        now = number_at(event, "at");
        if (*text_at(event, "type") == 'O')
            open[depth++] = (size_t)number_at(event, "frame");
        else
            ck_assert(depth && open[--depth] == (size_t)number_at(event, "frame"));
    }
    ck_assert_uint_eq(depth, 0);
    ck_assert_double_eq(now, number_at(profile, "endValue"));
    return time;
}

START_TEST(speedscope_gets_each_rank)
{
    double total = generate_total(3);
    struct table table = csv_of("run");
    json_t *file = JSON_FROM("prof export -f speedscope -o - run");
    ck_assert_uint_eq(length_at(file, "profiles"), 4);
    ASSERT_NEAR(number_at(file, "profiles.0.endValue"), total * 1e9, 1e-6);
    ck_assert_str_eq(text_at(file, "profiles.3.name"), "rank 2, thread 0");
    ASSERT_NEAR(time_in_events(file, json_at(file, "profiles.3"), "routine_1"),
                table_sum(&table, "rank=2;name=routine_1", "exclusive") * 1e9, 1e-6);

    WRITE_RANK("flat", 0, {"a \"b\" caf\xE9", 3}, {"other", 1});
    file = JSON_FROM("prof export -f speedscope -o - flat");
    ck_assert_double_eq(time_in_events(file, json_at(file, "profiles.0"), "a \"b\" caf\\xe9"), 3e9);
}
END_TEST

static double sum_of_rows(json_t *file, int rank, const char *name, const char *column)
{
    size_t at;
    json_t *row;
    double sum = 0;
    json_array_foreach (json_at(file, "dataframe"), at, row)
        if (number_at(row, "rank") == rank && !strcmp(text_at(row, "name"), name))
            sum += number_at(row, column);
    return sum;
}

START_TEST(hatchet_gets_every_node_on_every_rank)
{
    generate_total(3);
    struct table table = csv_of("run");
    json_t *file = JSON_FROM("prof export -f hatchet -o - run");
    ck_assert_uint_eq(length_at(file, "dataframe"), 3 * json_object_size(json_at(file, "graph.0")));
    static const char *const columns[][2] = {
        {"time", "exclusive"}, {"time (inc)", "inclusive"}, {"calls", "calls"}};
    for (size_t i = 0; i < LENGTH(columns); i++)
        ASSERT_NEAR(sum_of_rows(file, 2, "routine_1", columns[i][0]),
                    table_sum(&table, "rank=2;name=routine_1", columns[i][1]), 1e-6);

    WRITE_RANK("flat", 0, {"both", 3});
    WRITE_RANK("flat", 1, {"both", 1}, {"one", 2});
    file = JSON_FROM("prof export -f hatchet -o - flat");
    ck_assert_double_eq(sum_of_rows(file, 0, "one", "time"), 0);
    ck_assert_double_eq(sum_of_rows(file, 1, "one", "time"), 2);
    ck_assert_double_eq(sum_of_rows(file, 1, "both", "time"), 1);
}
END_TEST

START_TEST(hatchet_reads_the_export)
{
    double total = generate_total(3);
    RUN("prof export -f hatchet run");
    ASSERT_NEAR(
        atof(RUN("python3 -c 'import hatchet; "
                 "frame = hatchet.GraphFrame.from_json(open(\"profile.hatchet.json\").read()); "
                 "assert \"routine_1\" in frame.tree(rank=2); "
                 "print(frame.dataframe[\"time\"].sum())'")),
        total, 1e-6);
}
END_TEST

START_TEST(odd_names_stay_text)
{
    WRITE_RANK("run", 0, {"=cmd|' /C calc'!A0", 1}, {"operator-", 2}, {"a;b \"c\" caf\xE9", 3});
    const char *csv = RUN("prof export -f csv run");
    ASSERT_CONTAINS(csv, ",'=cmd|");
    ASSERT_CONTAINS(csv, ",operator-,");
    ASSERT_CONTAINS(RUN("prof export -f folded run"), "a:b \"c\" caf\xE9 3000000\n");
    json_t *json = JSON_FROM("prof export -f json run");
    ck_assert_str_eq(text_at(json, "threads.0.rows.3.name"), "a;b \"c\" caf\\xe9");
    ck_assert_double_eq(number_at(json, "threads.0.rows.2.exclusive.TIME"), 2);
    ck_assert_str_eq(RUN("prof export -f tau -o again run && prof export -f csv again"), csv);
    ASSERT_CONTAINS(RUN("prof export -f pprof -o - run | gunzip | tr -cd '[:print:]'"), "caf\\xe9");
}
END_TEST

START_TEST(taus_pprof_reads_the_export)
{
    double total = generate_total(3);
    RUN("prof export -f tau -o tau run");
    const char *sum =
        RUN("cd tau && \"$TAU_PPROF\" -s -p | awk '/application *$/ { print $3; exit }'");
    ASSERT_NEAR(atof(sum), total * 1e3, 1e-4);
}
END_TEST

START_TEST(googles_pprof_reads_the_export)
{
    double total = generate_total(_i ? 300 : 3);
    RUN("prof export -f pprof run");
    const char *top =
        RUN("go tool pprof -top -unit ms profile.pb.gz | sed -n 's/.* of \\(.*\\)ms total/\\1/p'");
    ASSERT_NEAR(atof(top), total * 1e3, 1e-5);
    if (!_i)
        ASSERT_CONTAINS(RUN("go tool pprof -top -tagfocus rank=^1$ -sample_index calls "
                            "profile.pb.gz | grep Sendrecv"),
                        " 200 ");
}
END_TEST

void add_tests(void)
{
    ADD_TEST(a_run_survives_taus_format);
    ADD_TEST(paths_and_events_survive_too);
    ADD_TEST(folded_stacks_add_up);
    ADD_TEST(speedscope_gets_each_rank);
    ADD_TEST(hatchet_gets_every_node_on_every_rank);
    ADD_TEST_IF(!shell("python3 -c 'from hatchet import GraphFrame'").status,
                hatchet_reads_the_export, "Hatchet is not installed");
    ADD_TEST(odd_names_stay_text);
    ADD_TEST_IF(getenv("TAU_PPROF"), taus_pprof_reads_the_export,
                "TAU_PPROF does not name TAU's pprof");
    add_test(googles_pprof_reads_the_export, 2, have_command("go") ? NULL : "Go is not installed");
}
