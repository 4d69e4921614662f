/* How near prof waits comes to delays that were planted, and prof predict to making the change. */
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "test/support/bench.h"

#define PLANTED SOURCE_DIR "/test/programs/waits/planted.c"
#define UNIT 0.025 /* seconds */

enum {
    STEPS = 8,
    TRIES = 3
};

static const struct pattern {
    const char *name, *routine;
    double units; /* of waiting at each step */
} patterns[] = {
    {"fixed", "fixed_delay", 12},       {"moving", "moving_delay", 12},
    {"chain", "chain_delay", 12},       {"overlap", "overlap_delay", 9},
    {"interior", "interior_delay", 12}, {"two", "second_delay", 12},
    {"ring", "ring_delay", 12},         {"receiver", "receiver_delay", 12},
    {"lone", "lone_delay", 12},         {"hybrid", "hybrid_delay", 16},
};

static json_t *answer_of(const char *command)
{
    return json_loads(must_run("%s", command).output, 0, NULL);
}

static double number_in(json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void run_planted(bool is_traced, const char *options, const char *pattern)
{
    must_run("OMP_WAIT_POLICY=passive PROF_TRACE=%d " CONFIGURED_MPIEXEC
             " -n 4 ./planted %s %d %.0f %s",
             is_traced, options, STEPS, 1e6 * UNIT, pattern);
}

static double waiting_for(const char *routine)
{
    double seconds = 0;
    size_t i;
    json_t *cause, *causes = json_object_get(answer_of("prof waits --json"), "causes");
    json_array_foreach (causes, i, cause)
        if (!strcmp(json_string_value(json_object_get(cause, "routine")), routine))
            seconds += number_in(cause, "waiting_seconds");
    return seconds;
}

/* MPI's start and end differ from run to run by more than the target, so they are left out. */
static double time_of_steps(const char *change)
{
    double seconds =
        number_in(answer_of(text_of("prof predict --json %s", change)), "predicted_seconds");
    size_t i;
    json_t *part, *path = json_object_get(answer_of("prof waits --json"), "critical_path");
    json_array_foreach (path, i, part) {
        const char *routine = json_string_value(json_object_get(part, "routine"));
        if (!strcmp(routine, "MPI_Init_thread") || !strcmp(routine, "MPI_Finalize"))
            seconds -= number_in(part, "seconds");
    }
    return seconds;
}

static double median(const double of[TRIES])
{
    return fmax(fmin(of[0], of[1]), fmin(fmax(of[0], of[1]), of[2]));
}

static void report_error(const struct pattern *pattern, const char *what, double figure,
                         double truth, double target)
{
    report_figure(text_of("%s: %s", pattern->name, what), 100 * fabs(figure / truth - 1), "%",
                  target);
}

static void report_pattern(const struct pattern *pattern)
{
    double logged[TRIES], traced[TRIES], if_even[TRIES], even[TRIES], if_faster[TRIES],
        faster[TRIES];
    for (int i = 0; i < TRIES; i++) {
        run_planted(false, "", pattern->name);
        logged[i] = waiting_for(pattern->routine);
        run_planted(true, "", pattern->name);
        traced[i] = waiting_for(pattern->routine);
        if_even[i] = time_of_steps("--balance '*_delay'");
        if_faster[i] = time_of_steps("--faster '*_delay=2'");
        run_planted(true, "-b", pattern->name);
        even[i] = time_of_steps("--faster main=1");
        run_planted(true, "-f", pattern->name);
        faster[i] = time_of_steps("--faster main=1");
    }
    double planted = STEPS * UNIT * pattern->units;
    report_error(pattern, "the cause's waiting, with a trace", median(traced), planted, 5);
    report_error(pattern, "the same without", median(logged), planted, 20);
    report_error(pattern, "the prediction for an even load", median(if_even), median(even), 5);
    report_error(pattern, "that for twice the speed", median(if_faster), median(faster), 5);
}

void run_benchmarks(void)
{
    if (!HAVE_ZSTD)
        return;
    if (!HAVE_MPI) {
        puts("skipped: prof was built without MPI");
        return;
    }
    must_run("prof_cc.sh --prof-all -g -fopenmp -rdynamic " PLANTED " -o planted");
    for (size_t i = 0; i < LENGTH(patterns); i++)
        report_pattern(&patterns[i]);
    run_planted(false, "", "balanced");
    report_figure(
        "causes in a balanced program",
        (double)json_array_size(json_object_get(answer_of("prof waits --json"), "causes")), "", 0);
}
