/* Real traces, through the reader. */
#include "analysis/readers/open.h"
#include "analysis/trace/events.h"
#include "analysis/trace/left_out.h"
#include "analysis/trace/open.h"
#include "analysis/trace/outline.h"
#include "test/support/testing.h"
#include "test/support/traces.h"

static struct trace *newest_trace(void)
{
    struct trace *trace = trace_open(run_open(NULL));
    ck_assert_ptr_nonnull(trace);
    return trace;
}

static void close_trace(struct trace *trace)
{
    struct run *run = trace->run;
    trace_free(trace);
    run_free(run);
}

static bool region_is_named(const struct trace *trace, uint32_t region, const char *name)
{
    return region != NONE && !strcmp(trace->run->regions.items[region].name, name);
}

struct census {
    uint64_t calls;
    size_t deepest;
};

/* Of one name. It also checks that every stream nests, and never goes back in time. */
static struct census census_of(struct trace *trace, const char *name, enum trace_entry entry)
{
    struct census census = {0};
    FOR_EACH (stream, trace->streams) {
        struct event_reader *reader = events_open(trace, stream);
        int64_t time = 0, depth = 0;
        bool is_ordered = true;
        for (struct trace_event event; events_next(reader, &event); time = event.time) {
            depth += (event.type == TRACE_ENTER) - (event.type == TRACE_LEAVE);
            is_ordered &= event.time >= time && depth >= 0;
            if (event.type == TRACE_ENTER && event.call.entry == entry &&
                region_is_named(trace, event.call.region, name)) {
                census.calls++;
                census.deepest = event.depth > census.deepest ? event.depth : census.deepest;
            }
        }
        events_close(reader);
        ck_assert(is_ordered && !depth);
    }
    return census;
}

static uint64_t calls_of(struct trace *trace, const char *name)
{
    return census_of(trace, name, ENTRY_CALLED).calls;
}

/* Region by region, the profile's calls are those traced and those named as left out. */
static void check_counts(struct trace *trace)
{
    struct run *run = trace->run;
    int64_t *balance = NEW_ARRAY(int64_t, run->regions.count);
    struct profile profile = {0};
    FOR_EACH (thread, run->threads) {
        profile_load(&profile, run, thread);
        FOR_EACH (row, profile.rows)
            balance[row->region] += (int64_t)row->calls;
    }
    profile_free(&profile);
    left_out_list left_out = trace_left_out(trace);
    FOR_EACH (routine, left_out)
        balance[routine->region] -= (int64_t)routine->calls;
    free(left_out.items);
    FOR_EACH (stream, trace->streams) {
        struct event_reader *reader = events_open(trace, stream);
        for (struct trace_event event; events_next(reader, &event);)
            if (event.type == TRACE_ENTER && event.call.entry == ENTRY_CALLED)
                balance[event.call.region]--;
        events_close(reader);
    }
    for (size_t region = 0; region < run->regions.count; region++)
        ck_assert_msg(!balance[region], "the trace lacks %lld calls of %s",
                      (long long)balance[region], run->regions.items[region].name);
    free(balance);
    ck_assert_uint_eq(trace->notes.count, 0);
}

static const char *const cases[] = {"c_longjmp", "c_jumps",      "c_recursion", "c_threads",
                                    "c_fork",    "c_exit_hooks", "c_hot_leaf",  "c_openmp"};

START_TEST(counts_equal_the_profiles)
{
    RUN("cp -r " SOURCE_DIR "/test/cases/%s/. . && PROF_OPTIONS=--prof-all make CC=prof_cc.sh",
        cases[_i]);
    struct outcome plain = shell("./app"), traced = shell("PROF_TRACE=1 ./app");
    ck_assert_int_eq(traced.status, plain.status);
    ck_assert_str_eq(traced.output, plain.output);
    ck_assert_str_eq(traced.errors, plain.errors);
    struct trace *trace = newest_trace();
    check_counts(trace);
    ck_assert_uint_eq(census_of(trace, "main", ENTRY_CALLED).deepest, 1);
    close_trace(trace);
}
END_TEST

START_TEST(handlers_may_interrupt_probes)
{
    RUN(BUILD_PROBED("interrupted") " && PROF_TRACE=1 PROF_THROTTLE=0 ./app %s", _i ? "jump" : "");
    struct trace *trace = newest_trace();
    if (!_i)
        check_counts(trace);
    ck_assert_uint_ge(calls_of(trace, "in_handler"), 200);
    struct census afterwards = census_of(trace, "afterwards", ENTRY_CALLED);
    ck_assert_uint_eq(afterwards.calls, 1);
    ck_assert_uint_eq(afterwards.deepest, 2);
    ck_assert_uint_eq(trace->notes.count, 0);
    close_trace(trace);
}
END_TEST

static const char *const endings[] = {"exit", "crash", "kill", "daemon"};

START_TEST(no_ending_loses_events)
{
    RUN(BUILD_PROBED("calls"));
    shell("PROF_TRACE=1 PROF_THROTTLE=0 PROF_SNAPSHOT=0.05 ./app 3000000 %s", endings[_i]);
    struct trace *trace = newest_trace();
    ck_assert_uint_eq(calls_of(trace, "left"), 1000000);
    check_counts(trace);
    RUN("test ! -s own");
    close_trace(trace);
}
END_TEST

START_TEST(the_limit_holds)
{
    RUN(BUILD_PROBED("calls"));
    struct outcome outcome =
        shell("PROF_TRACE=1 PROF_THROTTLE=0 PROF_TRACE_LIMIT=0.1 ./app 9000000");
    ASSERT_CONTAINS(outcome.errors, "PROF_TRACE_LIMIT");
    ck_assert_int_le(atol(RUN("cat prof-runs/*/*.trace | wc -c")), 104858);
    struct trace *trace = newest_trace();
    uint64_t calls = calls_of(trace, "left");
    ck_assert(calls > 1000 && calls < 3000000);
    ASSERT_CONTAINS(trace->notes.items[0], "stops early, at PROF_TRACE_LIMIT");
    close_trace(trace);
}
END_TEST

START_TEST(a_failed_write_spares_the_program)
{
    RUN(BUILD_PROBED("calls"));
    struct outcome outcome = shell("ulimit -f 100; PROF_TRACE=1 PROF_THROTTLE=0 ./app 9000000");
    ck_assert_int_eq(outcome.status, 0);
    ASSERT_CONTAINS(outcome.errors, "cannot write the trace");
    struct trace *trace = newest_trace();
    ASSERT_CONTAINS(trace->notes.items[0], "writing it failed");
    ck_assert_uint_gt(calls_of(trace, "left"), 0);
    close_trace(trace);
}
END_TEST

START_TEST(windows_limit_what_is_recorded)
{
    RUN(BUILD_HOOKS " && PROF_TRACE=1 PROF_TRACE_START=0 ./app windows");
    struct trace *trace = newest_trace();
    ck_assert_uint_eq(calls_of(trace, "outside"), 0);
    ck_assert_uint_eq(calls_of(trace, "inside"), 3);
    ck_assert_uint_eq(census_of(trace, "inside", ENTRY_CALLED).deepest, 2);
    ck_assert_uint_eq(census_of(trace, "outer", ENTRY_REOPENED).calls, 3);
    close_trace(trace);
}
END_TEST

START_TEST(the_file_follows_its_process_to_another_run)
{
    RUN(BUILD_HOOKS " && PROF_TRACE=1 PROF_THROTTLE=0 ./app join \"$PWD/prof-runs/job\"");
    ck_assert_str_eq(RUN("ls prof-runs"), "job\n");
    struct trace *trace = newest_trace();
    ck_assert_uint_eq(calls_of(trace, "early"), 1000000);
    check_counts(trace);
    close_trace(trace);
}
END_TEST

static struct trace *exchange(void)
{
    RUN(BUILD_HOOKS " && for rank in 0 1; do "
                    "PMI_RANK=$rank PMI_SIZE=2 PROF_RUN=job PROF_TRACE=1 ./app exchange; done");
    return newest_trace();
}

START_TEST(messages_pair_despite_order_gaps_and_clocks)
{
    struct trace *trace = exchange();
    static struct trace_event sends[1000];
    size_t paired = 0, unpaired = 0;
    FOR_EACH (stream, trace->streams) {
        struct event_reader *reader = events_open(trace, stream);
        for (struct trace_event event; events_next(reader, &event);) {
            if (event.type == TRACE_SEND)
                sends[event.message.bytes] = event;
            if (event.type != TRACE_RECEIVE)
                continue;
            ck_assert(region_is_named(trace, event.call.region, "MPI_Wait"));
            if (event.message.sender == NONE) {
                ck_assert_uint_lt(event.message.bytes, 10);
                unpaired++;
                continue;
            }
            const struct trace_event *send = &sends[event.message.bytes];
            ck_assert_uint_eq(event.message.id, send->message.id);
            ck_assert_int_eq(event.message.sent_time, send->time);
            ck_assert_int_gt(event.time, send->time);
            paired++;
        }
        events_close(reader);
    }
    ck_assert_uint_eq(paired, 990);
    ck_assert_uint_eq(unpaired, 10);
    close_trace(trace);
}
END_TEST

START_TEST(an_outline_is_bounded_and_keeps_the_counts)
{
    RUN(BUILD_PROBED("calls") " && PROF_TRACE=1 PROF_THROTTLE=0 ./app 300000");
    struct trace *trace = newest_trace();
    struct outline outline = outline_of(trace, (struct outline_limits){8, 3, 500, 10});
    ck_assert_uint_eq(outline.lanes.count, 1);
    ck_assert_uint_le(outline.lanes.items->spans.count, 500);
    uint64_t calls = 0;
    FOR_EACH (span, outline.lanes.items->spans)
        calls += span->depth == 2 ? span->calls : 0;
    ck_assert_uint_eq(calls, 100001);
    ck_assert_uint_eq(outline.deeper_calls, 200000);
    outline_free(&outline);
    close_trace(trace);

    RUN("rm -r prof-runs");
    trace = exchange();
    outline = outline_of(trace, (struct outline_limits){8, 8, 10000, 100});
    ck_assert_uint_eq(outline.messages, 990);
    ck_assert_uint_eq(outline.arrows.count, 100);
    ck_assert_int_eq(outline.lanes.items[1].resolution, 0);
    ck_assert_uint_eq(outline.lanes.items[1].spans.count, 1001);
    outline_free(&outline);
    close_trace(trace);
}
END_TEST

void add_tests(void)
{
    const char *reason = CAN_TRACE ? NULL : WHY_NO_TRACE;
    add_test(counts_equal_the_profiles, LENGTH(cases), reason);
    add_test(handlers_may_interrupt_probes, 2, reason);
    add_test(no_ending_loses_events, LENGTH(endings), reason);
    add_test(the_limit_holds, 1, reason);
    add_test(a_failed_write_spares_the_program, 1, reason);
    add_test(windows_limit_what_is_recorded, 1, reason);
    add_test(the_file_follows_its_process_to_another_run, 1, reason);
    add_test(messages_pair_despite_order_gaps_and_clocks, 1, reason);
    add_test(an_outline_is_bounded_and_keeps_the_counts, 1, reason);
}
