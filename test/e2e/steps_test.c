/* The time-step loop is found with no annotation, and what is planted in it is named. */
#include <string.h>
#include <unistd.h>

#include "test/support/browser.h"
#include "test/support/json_output.h"
#include "test/support/mpi.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/steps"

static json_t *steps_of_run(void)
{
    return json_at(JSON_FROM("pprof --steps --json"), "steps");
}

static json_t *finding_of(const char *kind)
{
    size_t at;
    json_t *finding;
    json_array_foreach (json_at(JSON_FROM("prof summary --json"), "findings"), at, finding)
        if (!strcmp(text_at(finding, "kind"), kind))
            return finding;
    return NULL;
}

static void check_trend_adds_up(json_t *steps, double count)
{
    size_t at;
    json_t *span;
    double next = 1, seconds = 0;
    json_array_foreach (json_at(steps, "tables.trend.rows"), at, span) {
        ck_assert_double_eq(number_at(span, "first"), next);
        seconds += number_at(span, "mean") * (number_at(span, "last") + 1 - next);
        next = number_at(span, "last") + 1;
    }
    ck_assert_uint_le(at, 128);
    ck_assert_double_eq(next, count + 1);
    ASSERT_NEAR(seconds, number_at(steps, "figures.seconds.value"), 0.01);
}

START_TEST(a_probed_program_shows_its_steps)
{
    RUN("prof_cc.sh -O2 -g " PROGRAMS "/steps.c -o steps");
    RUN("./steps spike 400 60000");
    json_t *steps = steps_of_run();
    ASSERT_CONTAINS(text_at(steps, "lead"), "choose_interval in main");
    ck_assert_double_eq(number_at(steps, "figures.steps.value"), 400);
    check_trend_adds_up(steps, 400);
    ck_assert_double_eq(number_at(steps, "tables.slowest.rows.0.step"), 237);
    ck_assert_double_gt(number_at(steps, "tables.slowest.rows.0.ratio"), 200);
    ck_assert_str_eq(text_at(steps, "tables.slowest.rows.0.name"), "main => advance => stage");
    ASSERT_NEAR(number_at(steps, "tables.routines.rows.0.seconds"),
                number_at(steps, "tables.slowest.rows.0.seconds"), 0.1);
    ASSERT_CONTAINS(text_at(finding_of("step-spike"), "evidence"), "Step 237 took");
    ASSERT_CONTAINS(text_at(finding_of("step-spike"), "advice"), "what sets the amount");
    ASSERT_CONTAINS(RUN("pprof --steps"), "main => advance => stage");
    json_t *export = JSON_FROM("prof export --format json");
    ck_assert_double_eq(number_at(export, "steps.tables.slowest.rows.0.step"), 237);

    /* Output that takes most of the run is no step, and what follows the loop is in none. */
    RUN("./steps output 600 50000");
    steps = steps_of_run();
    ck_assert_double_eq(number_at(steps, "figures.steps.value"), 600);
    ck_assert_int_eq((int)number_at(steps, "tables.slowest.rows.0.step") % 100, 0);
    ck_assert_str_eq(text_at(steps, "tables.slowest.rows.0.name"), "main => checkpoint");
    ASSERT_LACKS(RUN("pprof --steps --json"), "write_result");
    ASSERT_CONTAINS(text_at(finding_of("step-spike"), "advice"), "checkpoints");

    RUN("./steps drift 2000 10000");
    ck_assert_double_gt(number_at(steps_of_run(), "figures.drift.value"), 2);
    ASSERT_CONTAINS(text_at(finding_of("step-drift"), "evidence"), "main => search");

    RUN("./steps even 2000 10000");
    ck_assert_ptr_null(finding_of("step-spike"));
    ck_assert_ptr_null(finding_of("step-drift"));

    RUN("PROF_STEPS=stage ./steps even 4");
    check_trend_adds_up(steps_of_run(), 12);
    RUN("PROF_STEPS=0 ./steps even 50");
    ASSERT_CONTAINS(RUN("pprof --steps"), "No time-step loop was found");
    ck_assert(json_is_null(json_at(JSON_FROM("prof export --format json"), "steps")));
}
END_TEST

static const struct {
    const char *shape, *marker;
    double steps;
} shapes[] = {
    {"stages", "begin in stages", 40}, {"solver", "begin in solver", 30},
    {"repeated", "begin in run", 90},  {"warmed", "begin in run", 61},
    {"crowded", "begin in run", 50},   {"team", "omp parallel", 40},
    {"muted", "begin in muted", 30},   {"child", "begin in run", 25},
    {"logged", "begin in run", 30},    {"phases", NULL, 0},
    {"interpreter", NULL, 0},          {"reported", "begin in run", 60},
    {"timed", "begin in timed", 20},
};

START_TEST(the_loop_is_found_in_many_shapes)
{
    RUN("prof_cc.sh -O1 -g -fopenmp " PROGRAMS "/shapes.c -o shapes");
    for (size_t i = 0; i < LENGTH(shapes); i++) {
        RUN("OMP_WAIT_POLICY=passive ./shapes %s", shapes[i].shape);
        json_t *steps = steps_of_run();
        ASSERT_CONTAINS(text_at(steps, "lead"), shapes[i].marker ?: "No time-step loop");
        if (shapes[i].marker)
            ck_assert_double_eq(number_at(steps, "figures.steps.value"), shapes[i].steps);
        if (!strcmp(shapes[i].shape, "muted"))
            ASSERT_CONTAINS(text_at(steps, "tables.slowest.rows.0.name"), "muted => cell");
    }

    RUN("./shapes checkpoints");
    ck_assert_ptr_nonnull(finding_of("step-spike"));
    RUN("./shapes bursts");
    ck_assert_ptr_null(finding_of("step-spike"));
    if (!access("/proc/self/io", R_OK)) {
        RUN("./shapes compressor");
        ASSERT_CONTAINS(text_at(steps_of_run(), "lead"), "Each reads input");
        ck_assert_ptr_null(finding_of("step-spike"));
    }
}
END_TEST

START_TEST(steps_that_lose_their_processor_are_no_spikes)
{
    RUN("prof_cc.sh -O2 -g " PROGRAMS "/steps.c -o steps");
    RUN("cpu=$(sed -n 's/^Cpus_allowed_list:.\\([0-9]*\\).*/\\1/p' /proc/self/status); "
        "for i in $(seq 16); do (sleep 0.2; timeout 0.4 taskset -c $cpu yes >/dev/null) & done; "
        "PROF_SAMPLING=1 taskset -c $cpu ./steps even 200 300000; wait");
    ck_assert_ptr_null(finding_of("step-spike"));
}
END_TEST

/* Steps last by the clock, so that the machine's speed has no part in them. */
static json_t *drift_finding(const char *milliseconds)
{
    save_file("app.c", text_of("#include <time.h>\n"
                               "static double now(void)\n"
                               "{ struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t);\n"
                               "  return 1e3 * t.tv_sec + 1e-6 * t.tv_nsec; }\n"
                               "__attribute__((noinline)) void step(int i)\n"
                               "{ for (double end = now() + (%s); now() < end;) ; }\n"
                               "int main(void) { for (int i = 0; i < 200; i++) step(i); }\n",
                               milliseconds));
    RUN("prof_cc.sh -O2 app.c -o app && ./app");
    ck_assert_double_gt(number_at(steps_of_run(), "figures.steps.value"), 190);
    return finding_of("step-drift");
}

START_TEST(a_small_drift_counts_only_if_it_is_steady)
{
    ck_assert_ptr_nonnull(drift_finding("2 + i / 100.0"));
    ck_assert_ptr_null(drift_finding("i < 70 ? 2 : 3"));
    ck_assert_ptr_nonnull(drift_finding("i < 70 ? 2 : 6"));
}
END_TEST

START_TEST(an_unmodified_job_shows_its_steps)
{
    struct test_mpi mpi = test_mpi(CONFIGURED_MPI);
    RUN("%s -O2 -g -DWITH_MPI " PROGRAMS "/steps.c -o steps", mpi.cc);
    RUN("prof run -- %s -n 2 ./steps spike 100 200000", mpi.launcher);
    json_t *steps = steps_of_run();
    ASSERT_CONTAINS(text_at(steps, "lead"), "MPI_Allreduce");
    ck_assert_double_eq(number_at(steps, "figures.steps.value"), 100);
    ck_assert_double_eq(number_at(steps, "tables.slowest.rows.0.step"), 87);
    ck_assert_double_eq(number_at(steps, "tables.slowest.rows.0.rank"), 1);
    ASSERT_CONTAINS(text_at(steps, "tables.slowest.rows.0.name"), "=> stage");

    /* Two exchanges are stages of one step, though four sums come before the loop. */
    RUN("prof run -- %s -n 2 ./steps halo 100 30000", mpi.launcher);
    ck_assert_double_eq(number_at(steps_of_run(), "figures.steps.value"), 104);
}
END_TEST

START_TEST(the_report_draws_the_steps)
{
    RUN("prof_cc.sh -O2 -g " PROGRAMS "/steps.c -o steps && ./steps spike 400 60000 && prof html");
    RUN(IN_BROWSER "steps");
}
END_TEST

void add_tests(void)
{
    ADD_TEST(a_probed_program_shows_its_steps);
    ADD_TEST(a_small_drift_counts_only_if_it_is_steady);
    ADD_TEST(the_loop_is_found_in_many_shapes);
    ADD_TEST_IF(have_command("taskset"), steps_that_lose_their_processor_are_no_spikes,
                "needs taskset");
    add_test(the_report_draws_the_steps, 1, browser_absence());
    const char *absence = test_mpi(CONFIGURED_MPI).absence;
    ADD_TEST_IF(!absence, an_unmodified_job_shows_its_steps, absence);
}
