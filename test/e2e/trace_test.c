/* The exports of a trace, and pprof --timeline. */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "test/support/table.h"
#include "test/support/testing.h"
#include "test/support/traces.h"

static json_t *perfetto_events(void)
{
    json_error_t error;
    RUN("prof export --format perfetto -o trace.json");
    json_t *trace = json_load_file("trace.json", 0, &error);
    ck_assert_msg(trace, "%s", error.text);
    json_t *events = json_incref(json_object_get(trace, "traceEvents"));
    json_decref(trace);
    return events;
}

static bool has_text(const json_t *event, const char *member, const char *text)
{
    const char *value = json_string_value(json_object_get(event, member));
    return value && !strcmp(value, text);
}

static size_t count_events(const json_t *events, const char *phase, const char *name)
{
    size_t count = 0, i;
    json_t *event;
    json_array_foreach (events, i, event)
        count += has_text(event, "ph", phase) && has_text(event, "name", name);
    return count;
}

/* Leaves the events in the file `printed`, and the definitions too. */
static void print_otf2(void)
{
    RUN("prof export --format otf2 -o archive");
    struct outcome outcome = shell("otf2-print -Werror -A archive/traces.otf2 >printed");
    ck_assert_str_eq(outcome.errors, "");
    ck_assert_int_eq(outcome.status, 0);
    ck_assert_str_eq(shell("grep -i -e invalid -e warning printed").output, "");
}

static long printed_lines(const char *pattern)
{
    return atol(shell("grep -c '%s' printed", pattern).output);
}

static void run_ring(const char *settings)
{
    RUN(BUILD_PROBED("ring") " && PROF_TRACE=1 %s " CONFIGURED_MPIEXEC " -n 3 ./app", settings);
}

START_TEST(otf2_of_an_mpi_run_is_accepted_and_counts_alike)
{
    run_ring("");
    print_otf2();
    struct table profile = table_export("csv");
    for (size_t row = 1; row < profile.row_count; row++) {
        const char *name = table_cell(&profile, row, "name");
        long calls = printed_lines(
            text_of("^ENTER  *%s .*Region: \"%s\"", table_cell(&profile, row, "rank"), name));
        ck_assert_msg(calls == atol(table_cell(&profile, row, "calls")), "%ld of %s", calls, name);
    }
    free(profile.cells);
    ck_assert_int_eq(printed_lines("^LEAVE "), printed_lines("^ENTER "));
    ck_assert_int_eq(printed_lines("^MPI_SEND "), 63);
    ck_assert_int_eq(printed_lines("^MPI_RECV "), 63);
    ck_assert_int_eq(printed_lines("^MPI_COLLECTIVE_END .*ALLREDUCE"), 30);
    ck_assert_int_eq(printed_lines("^MPI_COLLECTIVE_END .*BCAST.*Root: 2"), 9);
    /* otf2-print merges by time, so no channel's receives may ever be ahead of its sends. */
    RUN("awk '/^MPI_SEND/ { n[$2 \" \" $5]++ } /^MPI_RECV/ { if (--n[$5 \" \" $2] < 0) exit 1 }' "
        "printed");
}
END_TEST

START_TEST(perfetto_has_an_arrow_for_each_message)
{
    run_ring("");
    json_t *events = perfetto_events(), *sent = json_object(), *event;
    size_t i;
    json_array_foreach (events, i, event)
        if (has_text(event, "ph", "s"))
            json_object_set(sent, json_string_value(json_object_get(event, "id")), event);
    ck_assert_uint_eq(json_object_size(sent), 63);
    ck_assert_uint_eq(count_events(events, "f", "message"), 63);
    json_array_foreach (events, i, event) {
        if (!has_text(event, "ph", "f"))
            continue;
        json_t *send = json_object_get(sent, json_string_value(json_object_get(event, "id")));
        ck_assert_ptr_nonnull(send);
        ck_assert_double_lt(json_number_value(json_object_get(send, "ts")),
                            json_number_value(json_object_get(event, "ts")));
    }
    json_decref(sent);
    json_decref(events);
    ASSERT_CONTAINS(RUN("prof waits | grep 'MPI_Recv in wait_for_last'"), "rank 2 (100%)");
    ASSERT_CONTAINS(RUN("pprof --timeline | grep '^rank 0'"), "MMMM");
}
END_TEST

START_TEST(ranks_may_be_left_out)
{
    run_ring("PROF_RANKS=1-2");
    ck_assert_str_eq(RUN("ls prof-runs/*/*.trace | wc -l"), "2\n");
    print_otf2();
    ck_assert_int_eq(printed_lines("^LOCATION .*not traced"), 1);
    ck_assert_int_eq(printed_lines("^MPI_RECV "), 40);
}
END_TEST

START_TEST(devices_values_and_counters_are_exported)
{
    RUN(BUILD_HOOKS " && PROF_TRACE=1 PROF_METRICS=TIME:CPU_TIME ./app devices");
    json_t *events = perfetto_events();
    ck_assert_uint_eq(count_events(events, "B", "ker\"nel\\xff"), 10);
    ck_assert_uint_eq(count_events(events, "C", "level"), 1);
    json_decref(events);
    ASSERT_CONTAINS(RUN("cat trace.json"), "device 1 stream 8");
    print_otf2();
    print_otf2(); /* over the first */
    ck_assert_int_eq(printed_lines("^LOCATION .*ACCELERATOR_STREAM, # Events: 10"), 2);
    ck_assert_int_eq(printed_lines("^METRIC .*level.*2.5"), 1);

    RUN("PROF_TRACE=1 PROF_METRICS=TIME:CPU_TIME ./app windows");
    print_otf2();
    ck_assert_int_gt(printed_lines("^METRIC .*CPU_TIME"), 0);
}
END_TEST

START_TEST(the_api_traces_part_of_a_run)
{
    RUN(BUILD_PROBED("steps") " && PROF_TRACE=1 PROF_TRACE_START=0 ./app");
    json_t *events = perfetto_events();
    ck_assert_uint_eq(count_events(events, "B", "step"), 5);
    ck_assert_uint_eq(count_events(events, "C", "residual"), 5);
    ck_assert_uint_eq(count_events(events, "B", "main"), 1);
    json_decref(events);
}
END_TEST

START_TEST(hot_routines_are_named)
{
    RUN(BUILD_PROBED("calls") " && PROF_TRACE=1 ./app 3000000");
    struct outcome outcome = shell("prof export --format perfetto | tail -n 1");
    ASSERT_CONTAINS(outcome.errors, "leaves out calls of hot, short routines");
    ASSERT_CONTAINS(outcome.errors, "right (");
    ASSERT_CONTAINS(outcome.output, "\"name\":\"right\"");
}
END_TEST

START_TEST(what_is_missing_is_explained)
{
    RUN(BUILD_PROBED("calls") " && ./app 30");
    struct outcome outcome = shell("prof export --format perfetto");
    ck_assert_int_eq(outcome.status, 1);
    ASSERT_CONTAINS(outcome.errors, "PROF_TRACE=1");
    ASSERT_CONTAINS(
        shell("PROF_TRACE=1 PROF_TRACE_START=0 ./app 30; prof export -f perfetto").errors,
        "prof_trace_begin");
    RUN("rm -r prof-runs; PROF_TRACE=1 PROF_THROTTLE=0 ./app 300000");
    RUN("truncate -s -2000 prof-runs/*/*.trace");
    outcome = shell("prof export --format perfetto -o /dev/null");
    ck_assert_int_eq(outcome.status, 0);
    ASSERT_CONTAINS(outcome.errors, "is cut short");
    ASSERT_CONTAINS(shell("rm prof-runs/*/*.trace; prof export -f perfetto").errors,
                    "No such file");
}
END_TEST

START_TEST(otf2_replaces_only_its_own_files)
{
    RUN(BUILD_PROBED("calls") " && PROF_TRACE=1 ./app 30 && mkdir -p out/traces");
    save_file("out/traces/notes", "mine");
    ASSERT_CONTAINS(shell("prof export --format otf2 -o out").errors, "is in the way");
    RUN("test -s out/traces/notes && prof export -f otf2 -o out/new.otf2 && test -s out/new.otf2");
    ASSERT_CONTAINS(shell("prof export --format otf2 -o app/below").errors,
                    "cannot write app/below");
}
END_TEST

/* The program spends 100 ms in each activity, and the bins double many times meanwhile. */
START_TEST(the_timeline_shows_each_activity_in_turn)
{
    RUN(BUILD_HOOKS " && ./app");
    char *row = RUN("pprof --timeline | grep '^thread 0'");
    ck_assert_str_eq(RUN("echo '%s' | cut -d'|' -f2 | tr -cd .MIW | tr -s .MIW | cut -c1-4", row),
                     ".MIW\n");
    struct table profile = table_export("csv");
    double wall = table_sum(&profile, "kind=root", "inclusive");
    char *shares = strchr(strrchr(row, '|'), '%') + 1;
    const char *const filters[] = {"kind=mpi", "kind=io", "kind=wait"};
    for (size_t i = 0; i < LENGTH(filters); i++, shares++)
        ck_assert_double_eq_tol(strtod(shares, &shares),
                                100 * table_sum(&profile, filters[i], "exclusive") / wall, 3);
    free(profile.cells);
}
END_TEST

void add_tests(void)
{
    bool has_otf2 = CAN_TRACE && HAVE_OTF2 && have_command("otf2-print");
    const char *no_otf2 = "needs zstd, libclang, libotf2 and otf2-print";
    const char *no_mpi = "needs MPI, zstd, libclang, libotf2 and otf2-print";
    ADD_TEST_IF(has_otf2 && HAVE_MPI, otf2_of_an_mpi_run_is_accepted_and_counts_alike, no_mpi);
    ADD_TEST_IF(CAN_TRACE && HAVE_MPI, perfetto_has_an_arrow_for_each_message,
                "needs MPI, zstd and libclang");
    ADD_TEST_IF(has_otf2 && HAVE_MPI, ranks_may_be_left_out, no_mpi);
    ADD_TEST_IF(has_otf2, devices_values_and_counters_are_exported, no_otf2);
    ADD_TEST_IF(CAN_TRACE, the_api_traces_part_of_a_run, WHY_NO_TRACE);
    ADD_TEST_IF(CAN_TRACE, hot_routines_are_named, WHY_NO_TRACE);
    ADD_TEST_IF(CAN_TRACE, what_is_missing_is_explained, WHY_NO_TRACE);
    ADD_TEST_IF(has_otf2, otf2_replaces_only_its_own_files, no_otf2);
    ADD_TEST(the_timeline_shows_each_activity_in_turn);
}
