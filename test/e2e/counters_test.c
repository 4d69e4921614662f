/* Counters, through the kernel's page faults, which every machine has. */
#include <string.h>

#include "test/support/counters.h"
#include "test/support/mpi.h"
#include "test/support/table.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/runtime"

/* For tests only: makes a preset stand for page faults. */
static const char *preset_settings(void)
{
    save_file("presets.csv", "CPU,perf\nPRESET,PAPI_L2_DCM,NOT_DERIVED,perf::PAGE-FAULTS\n");
    RUN(CONFIGURED_CC " -shared -fPIC -o any.so " PROGRAMS "/any_processor.c");
    return "PAPI_CSV_EVENT_FILE=presets.csv LD_PRELOAD=./any.so";
}

static struct outcome measure(const char *settings, const char *metrics)
{
    RUN("prof_cc.sh -O2 -pthread -o app " PROGRAMS "/faults.c");
    struct outcome outcome = shell("%s PROF_METRICS='%s' ./app", settings, metrics);
    ck_assert_int_eq(outcome.status, 0);
    ck_assert_str_eq(outcome.output, "");
    return outcome;
}

static void check_faults(const char *metric)
{
    struct table table = table_export("csv");
    ASSERT_NEAR(table_sum(&table, text_of("metric=%s;name=touch;calls=2", metric), "exclusive"),
                2000, 0.005);
    ASSERT_NEAR(table_sum(&table, text_of("metric=%s;name=worker", metric), "inclusive"), 300,
                0.03);
    ASSERT_NEAR(
        table_sum(&table, text_of("metric=%s;name=touch;calls=1;thread=0", metric), "inclusive"),
        500, 0.03);
    ck_assert_double_le(table_sum(&table, text_of("metric=%s;name=idle", metric), "inclusive"), 5);
}

START_TEST(a_native_event_is_counted_by_routine_thread_and_process)
{
    ck_assert_str_eq(measure("", "TIME:perf::PAGE-FAULTS:CPU_TIME").errors, "");
    check_faults("perf::PAGE-FAULTS");
    struct table table = table_export("csv");
    ck_assert_double_ge(table_sum(&table, "name=idle", "inclusive"), 0.05);
    ck_assert_double_lt(table_sum(&table, "metric=CPU_TIME;name=idle", "inclusive"), 0.01);
}
END_TEST

START_TEST(presets_are_counted_beside_native_events)
{
    ck_assert_str_eq(measure(preset_settings(), "TIME, papi_l2_dcm, perf::TASK-CLOCK:u=1").errors,
                     "");
    check_faults("PAPI_L2_DCM");
    struct table table = table_export("csv");
    ck_assert_double_gt(table_sum(&table, "metric=perf::TASK-CLOCK:u=1;name=touch", "exclusive"),
                        1e5);
    ASSERT_CONTAINS(RUN("pprof --metric PAPI_L2_DCM"), "total counts");
    ASSERT_CONTAINS(RUN("pprof --derive 'each=PAPI_L2_DCM/calls/100' | grep worker"), " 3");
}
END_TEST

START_TEST(an_unavailable_counter_is_named_once_and_is_absent)
{
    const char *errors =
        measure(preset_settings(), "PAPI_TLB_SD:nonsense:PAPI_L2_DCM:PAPI_TLB_SD").errors;
    ck_assert_str_eq(
        errors, "prof: PAPI_TLB_SD is not measured: PAPI has no such counter on this processor; "
                "papi_avail lists the presets\n"
                "prof: nonsense is not measured: PAPI knows no such event; papi_avail and "
                "papi_native_avail list them\n");
    check_faults("PAPI_L2_DCM");
    ASSERT_LACKS(RUN("prof export --format csv"), "PAPI_TLB_SD");
    ASSERT_CONTAINS(RUN("pprof"), "Not measured: PAPI_TLB_SD: PAPI has no such counter");
    ASSERT_CONTAINS(shell("pprof --metric PAPI_TLB_SD").errors, "was not measured");
}
END_TEST

static void build_endings(void)
{
    RUN("prof_cc.sh --prof-all -O1 -pthread -o app " SOURCE_DIR
        "/test/programs/stress/endings.c -lm");
}

START_TEST(counting_goes_on_after_a_jump_out_of_a_signal_handler)
{
    build_endings();
    RUN("PROF_METRICS=CPU_TIME PROF_THROTTLE=0 ./app timed_out");
    struct table table = table_export("csv");
    ck_assert_double_gt(table_sum(&table, "metric=CPU_TIME;name=timed_out", "inclusive"), 0.1);
}
END_TEST

START_TEST(a_file_of_the_program_is_never_read_as_a_counter)
{
    build_endings();
    const char *command = text_of("%s PROF_METRICS=PAPI_L2_DCM ./app", preset_settings());
    ck_assert_str_eq(RUN("%s reopened", command), "0\n");
    ck_assert_str_eq(RUN("%s sees_defaults", command), RUN("./app sees_defaults"));
}
END_TEST

START_TEST(counters_end_at_exec)
{
    RUN(CONFIGURED_CC " -pthread -o app " PROGRAMS "/descriptors.c");
    const char *run =
        text_of("%s prof run -q --no-sampling --metrics PAPI_L2_DCM", preset_settings());
    const char *direct = RUN("%s ./app", run);
    ck_assert_str_eq(RUN("%s sh -c 'exec env ./app'", run), direct);
}
END_TEST

START_TEST(counters_leave_the_program_its_descriptors)
{
    RUN("prof_cc.sh --prof-all -pthread -o app " PROGRAMS "/descriptors.c");
    const char *run = text_of("ulimit -Sn 64; %s PROF_SAMPLING=0", preset_settings());
    ck_assert_str_eq(RUN("%s PROF_METRICS=PAPI_L2_DCM:perf::TASK-CLOCK ./app 100 2>&1", run),
                     RUN("%s ./app 100", run));
    ASSERT_LACKS(RUN("pprof --run 1"), "lacked");
}
END_TEST

/* The two clocks keep step, but are read at slightly different times. */
START_TEST(a_preset_that_subtracts_is_not_biased)
{
    const char *settings = preset_settings();
    save_file("presets.csv",
              "CPU,perf\nPRESET,PAPI_L2_DCM,DERIVED_SUB,perf::TASK-CLOCK,perf::CPU-CLOCK\n"
              "PRESET,PAPI_TOT_CYC,NOT_DERIVED,perf::TASK-CLOCK\n");
    save_file("app.c", "volatile int sink;\nvoid step(void) { sink++; }\n"
                       "int main(void) { for (int i = 0; i < 50000; i++) step(); }\n");
    RUN("prof_cc.sh --prof-all app.c -o app && %s PROF_THROTTLE=0 "
        "PROF_METRICS=PAPI_L2_DCM:PAPI_TOT_CYC ./app",
        settings);
    struct table table = table_export("csv");
    ck_assert_double_lt(table_sum(&table, "metric=PAPI_L2_DCM;name=step", "exclusive"),
                        0.02 * table_sum(&table, "metric=PAPI_TOT_CYC;name=step", "exclusive"));
}
END_TEST

/* An event that is tied to one processor stands for one of a single kind of core. */
START_TEST(time_without_counting_is_reported)
{
    const char *settings = text_of("%s taskset -c %d env", preset_settings(), _i);
    measure(settings, "TIME,perf::PAGE-FAULTS:cpu=0");
    assert_holds(RUN("pprof"), "the counters ran for only 0%", _i, __FILE__, __LINE__);
}
END_TEST

/* PAPI is made to describe page faults as the energy of a whole node. */
START_TEST(a_nodes_counter_is_read_once)
{
    const char *settings = preset_settings();
    RUN(CONFIGURED_CC " " PAPI_FLAGS " -shared -fPIC -o energy.so " PROGRAMS "/as_energy.c");
    RUN("prof_cc.sh --prof-all -w -pthread -o app " MPI_PROGRAMS "/job.c");
    RUN("%s:./energy.so PROF_METRICS=CPU_TIME:PAPI_L2_DCM %s -n 3 ./app helper", settings,
        test_mpi(CONFIGURED_MPI).launcher);
    struct table table = table_export("csv");
    ck_assert_uint_eq(table_count(&table, "metric=PAPI_L2_DCM;name=main"), 1);
    ck_assert_uint_eq(table_count(&table, "metric=CPU_TIME;name=main"), 4);
    const char *summary = RUN("prof summary");
    ASSERT_CONTAINS(summary, "joules, the sum over 1 node;");
    ASSERT_LACKS(summary, "lacked");
}
END_TEST

START_TEST(a_static_program_runs_without_its_counters)
{
    RUN("prof_cc.sh -O2 -static -pthread -o app " PROGRAMS "/faults.c");
    ASSERT_CONTAINS(shell("PROF_METRICS=PAPI_L2_DCM ./app").errors, "-static");
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=touch", "calls"), 4);
}
END_TEST

void add_tests(void)
{
    bool can_count = can_count_software_events();
    const char *reason = "needs PAPI, and a kernel that allows perf events";
    ADD_TEST_IF(can_count, a_native_event_is_counted_by_routine_thread_and_process, reason);
    ADD_TEST_IF(can_count, presets_are_counted_beside_native_events, reason);
    ADD_TEST_IF(can_count, an_unavailable_counter_is_named_once_and_is_absent, reason);
    ADD_TEST_IF(can_count, a_file_of_the_program_is_never_read_as_a_counter, reason);
    ADD_TEST_IF(can_count, counters_end_at_exec, reason);
    ADD_TEST_IF(can_count, counters_leave_the_program_its_descriptors, reason);
    ADD_TEST_IF(can_count, a_preset_that_subtracts_is_not_biased, reason);
    add_test(time_without_counting_is_reported, 2,
             !can_count                                       ? reason
             : shell("taskset -c 0 taskset -c 1 true").status ? "needs processors 0 and 1"
                                                              : NULL);
    add_test(a_nodes_counter_is_read_once, 1,
             can_count ? test_mpi(CONFIGURED_MPI).absence : reason);
    ADD_TEST_IF(HAVE_CLANG, counting_goes_on_after_a_jump_out_of_a_signal_handler,
                "needs libclang");
    ADD_TEST_IF(HAVE_CLANG, a_static_program_runs_without_its_counters, "needs libclang");
}
