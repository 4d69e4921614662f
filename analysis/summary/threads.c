/* Threads' work and waiting: serial code, uneven regions, locks and barriers. */
#include <math.h>

#include "analysis/summary/balance.h"

#define LEAST_UNEVEN_SHARE 0.05
#define LEAST_LOCK_SHARE 0.05
#define LEAST_BARRIER_SHARE 0.2
/* Starting and ending a team costs microseconds, which shows in a region shorter than this. */
#define SHORT_REGION 100e-6

static double lanes_of(const struct survey *survey)
{
    return (double)survey->workers.count;
}

static void describe(const struct survey *survey, struct summary_section *section)
{
    const struct thread_activity *whole = &survey->whole;
    unsigned team = survey->threading->widest_team;
    if (survey->misses_waits) {
        section->unmeasured =
            (struct unmeasured){"thread synchronisation",
                                survey->run->processes.items->identity ? "PROF_OPENMP=1" : NULL};
        return;
    }
    if (team < 2 && (survey->workers.count <= survey->process_count || waiting_time(whole) == 0))
        return;
    add_figure(&section->result, "work", "working", UNIT_FRACTION,
               1 - waiting_time(whole) / whole->total,
               team ? format_text("OpenMP teams of up to %u", team) : NULL);
    const struct {
        double seconds;
        const char *key, *label;
    } waits[] = {{whole->waits[WAIT_BARRIER], "barriers", "waiting at barriers"},
                 {whole->waits[WAIT_LOCK], "locks", "waiting for locks"},
                 {whole->waits[WAIT_INTERPRETER], "interpreter_lock", "waiting for Python's GIL"},
                 {whole->waits[WAIT_TASKS], "tasks", "waiting for tasks"},
                 {whole->waits[WAIT_FORK], "fork", "starting teams"},
                 {whole->waits[WAIT_IDLE], "idle", "idle in serial code"},
                 {whole->behind_mpi, "behind_mpi", "idle during MPI calls"},
                 {whole->waits[WAIT_SIGNAL] + whole->waits[WAIT_JOIN] + whole->asleep, "other",
                  "asleep, or other waiting"}};
    for (size_t i = 0; i < COUNT_OF(waits); i++)
        if (waits[i].seconds >= 0.001 * whole->total || i < 2)
            add_figure(&section->result, waits[i].key, waits[i].label, UNIT_FRACTION,
                       waits[i].seconds / whole->total, NULL);
}

static const struct summary_part threads_part = {"threads", "Threads, as shares of their time", 30,
                                                 describe};
REGISTER(summary_part, threads_part);

/* A first thread's work while its team cannot help. */
struct lone_work {
    double seconds, longest;
    uint32_t region, routine; /* of the longest path */
};

enum company {
    OUTSIDE_TEAMS,
    IN_TEAM,
    IN_SINGLE
};

static void add_lone_work(const struct survey *survey, const struct profile *profile,
                          struct lone_work work[IN_SINGLE + 1])
{
    unsigned char *companies = NEW_ARRAY(unsigned char, profile->nodes.count);
    bool *has_team = kernels_with_teams(survey->run, profile);
    for (uint32_t i = 0; i < profile->nodes.count; i++) {
        const struct node *node = &profile->nodes.items[i];
        const struct region *region = &survey->run->regions.items[node->region];
        enum construct construct = construct_of(region);
        companies[i] = construct == OMP_PARALLEL || construct == OMP_TASK || has_team[node->region]
                           ? IN_TEAM
                       : construct == OMP_SINGLE || construct == OMP_MASKED ? IN_SINGLE
                       : i ? companies[node->parent]
                           : OUTSIDE_TEAMS;
        if (!is_own_work(region))
            continue;
        struct lone_work *sum = &work[companies[i]];
        double seconds = node_amounts(profile, i)->exclusive;
        sum->seconds += seconds;
        if (seconds > sum->longest)
            *sum = (struct lone_work){sum->seconds, seconds, node->region,
                                      routine_around(survey->run, profile, i)};
    }
    free(has_team);
    free(companies);
}

/* Returns the waiting at barriers, for each thread, that it explains. */
static double find_serial_code(const struct survey *survey, finding_list *findings)
{
    const struct process *process = survey->slowest->thread->process;
    struct lone_work work[IN_SINGLE + 1] = {0};
    struct profile profile = {0};
    for (size_t t = 0; t < process->thread_count; t++) {
        struct lone_work outside = work[OUTSIDE_TEAMS];
        profile_load(&profile, survey->run, &survey->run->threads.items[process->first_thread + t]);
        add_lone_work(survey, &profile, work);
        work[OUTSIDE_TEAMS] = t ? outside : work[OUTSIDE_TEAMS];
    }
    profile_free(&profile);
    double team = survey->threading->widest_team;
    /* Beside a construct with no barrier, the others go on working. */
    double at_barriers = fmin(work[IN_SINGLE].seconds * (1 - 1 / team),
                              survey->whole.waits[WAIT_BARRIER] / lanes_of(survey));
    double outside = work[OUTSIDE_TEAMS].seconds * (1 - 1 / team);
    const struct lone_work *worse = &work[outside >= at_barriers ? OUTSIDE_TEAMS : IN_SINGLE];
    if (!is_notable(survey, outside + at_barriers, LEAST_SERIAL, false))
        return at_barriers;
    APPEND(*findings,
           (struct finding){
               SERIAL_KIND, SERIAL_TITLE, outside + at_barriers, worse->routine, worse->region,
               format_text("One thread of %.0f works alone for %s, %s, while the others are idle; "
                           "%s of that is in %s.",
                           team, as_duration(worse->seconds).text,
                           worse == work ? "outside parallel regions"
                                         : "in single or masked constructs",
                           as_duration(worse->longest).text,
                           survey->run->regions.items[worse->region].name),
               "Shorten this part, or make it parallel where its steps are independent: by "
               "Amdahl's law it limits what more threads can gain.",
               .view = "openmp"});
    return at_barriers;
}

/* Returns the same. */
static double find_uneven_regions(const struct survey *survey, double serial,
                                  finding_list *findings)
{
    double explained = 0;
    FOR_EACH (region, survey->threading->regions) {
        double processes = (double)survey->threading->process_count;
        double saving = (region->most_work - region->mean_work) / processes;
        double from_serial = fmin(serial, saving);
        serial -= from_serial;
        explained += saving -= from_serial;
        if (!is_notable(survey, saving, LEAST_UNEVEN_SHARE, true))
            continue;
        APPEND(*findings,
               (struct finding){
                   IMBALANCE_KIND, IMBALANCE_TITLE, saving, region->routine, region->region,
                   format_text(
                       "In %s the busiest of %u threads works for %s against a mean of %s, and "
                       "the others wait for it.",
                       survey->run->regions.items[region->region].name, region->threads,
                       as_duration(region->most_work / processes).text,
                       as_duration(region->mean_work / processes).text),
                   "Divide the work by its cost. A loop with a static schedule can take a dynamic "
                   "or guided one; a loop that has one needs smaller chunks.",
                   .view = "openmp", .is_wait = true});
    }
    return explained;
}

static const struct wait_site *longest_wait(const struct survey *survey, enum wait_cause cause)
{
    FOR_EACH (wait, survey->threading->waits)
        if (wait->cause == cause)
            return wait;
    return NULL;
}

/* Returns the same: threads that leave a contended lock at different times meet at a barrier. */
static double find_contention(const struct survey *survey, finding_list *findings)
{
    const struct wait_site *wait = longest_wait(survey, WAIT_LOCK);
    double saving = survey->whole.waits[WAIT_LOCK] / lanes_of(survey);
    if (wait && is_notable(survey, saving, LEAST_LOCK_SHARE, true))
        APPEND(*findings,
               (struct finding){
                   "lock-contention", "Lock contention", saving, wait->routine, wait->region,
                   format_text("%u thread%s spent %s in all in %s, over %s wait%s.", wait->threads,
                               plural(wait->threads), as_duration(wait->time).text,
                               survey->run->regions.items[wait->region].name,
                               with_commas((double)wait->calls).text, plural((double)wait->calls)),
                   "Hold the lock for less of the work, give each thread its own copy and combine "
                   "them at the end (a reduction), or split the data among several locks.",
                   .view = "openmp", .is_wait = true});
    return saving;
}

static void find_barrier_cost(const struct survey *survey, double explained, finding_list *findings)
{
    const struct wait_site *wait = longest_wait(survey, WAIT_BARRIER);
    double saving =
        (survey->whole.waits[WAIT_BARRIER] + survey->whole.waits[WAIT_FORK]) / lanes_of(survey) -
        explained;
    if (!wait || !is_notable(survey, saving, LEAST_BARRIER_SHARE, true))
        return;
    double rounds = fmax(1, (double)wait->calls / wait->threads);
    bool is_fine = survey->span * (1 - survey->starved) / rounds < SHORT_REGION;
    APPEND(
        *findings,
        (struct finding){
            "barriers", is_fine ? "Too many barriers" : "Waiting at barriers", saving,
            wait->routine, wait->region,
            format_text("Each of %u threads reaches %s %s times and waits %s there in all, though "
                        "their total work is even.%s",
                        wait->threads, survey->run->regions.items[wait->region].name,
                        with_commas(rounds).text, as_duration(wait->time / wait->threads).text,
                        saving > 1.25 * wait->time / wait->threads
                            ? " The saving also counts other barriers, and starting teams."
                            : ""),
            is_fine
                ? "Give each region more work: join neighbouring regions, or move the directive to "
                  "an outer loop whose trips are independent."
                : "A different thread is late each time. If the work differs from step to step, "
                  "share it out dynamically; if not, check that each thread has a core of its own.",
            .view = "openmp", .is_wait = true});
}

static void find(const struct survey *survey, finding_list *findings)
{
    if (survey->misses_waits)
        return;
    double explained = find_contention(survey, findings);
    if (survey->threading->widest_team < 2)
        return;
    double serial = find_serial_code(survey, findings);
    explained += serial + find_uneven_regions(survey, serial, findings);
    find_barrier_cost(survey, explained, findings);
}

static const struct finder threads_finder = {find};
REGISTER(finder, threads_finder);
