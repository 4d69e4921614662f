/* Traces that are written here, so that their times are exact and their bytes can be anything. */
#include "analysis/trace/binned.h"
#include "analysis/trace/events.h"
#include "analysis/trace/findings.h"
#include "analysis/trace/outline.h"
#include "analysis/waits/waits.h"
#include "runtime/format/sync_format.h"
#include "test/support/made_traces.h"
#include "test/support/testing.h"

#define MICROSECOND ((uint64_t)1000)
#define MILLISECOND ((uint64_t)1000000)

/* The regions. */
enum {
    STEP,
    WAIT,
};

static struct made_trace made;

static void begin_file(int rank)
{
    begin_trace(&made, rank, (const char *[]){"step", "MPI_Waitall"}, 2);
}

static void save(int rank)
{
    save_trace(&made, ".", rank);
}

static struct run *run_of(int ranks)
{
    struct run *run = run_new(".");
    run->ranks = ranks;
    for (int rank = 0; rank < ranks; rank++) {
        struct process *process =
            APPEND(run->processes,
                   (struct process){.rank = rank, .id = rank, .identity = (uint64_t)rank + 1});
        APPEND(process->own.sections, (struct section){SECTION_TRACE, cursor_over("\0\0", 3)});
    }
    return run;
}

static void free_with_run(struct trace_findings *findings)
{
    struct run *run = findings->trace->run;
    trace_findings_free(findings);
    run_free(run);
}

struct planted {
    uint64_t length, period;
};

/* Two seconds of steps of about 100 us. One in `odds` is delayed at random, by 50 us to 1 ms. */
static void make_steps(uint64_t seed, const struct planted *planted, size_t count, uint64_t odds)
{
    begin_file(0);
    uint64_t struck[2] = {0};
    for (uint64_t time = 0; time < 2000 * MILLISECOND;) {
        put_trace_record(&made, RECORD_ENTER + STEP, time, NULL);
        time += 99 * MICROSECOND + next_random(&seed, 2 * MICROSECOND);
        if (!next_random(&seed, odds))
            time += 50 * MICROSECOND + next_random(&seed, 950 * MICROSECOND);
        for (size_t i = 0; i < count; i++)
            for (; struck[i] < time / planted[i].period; struck[i]++)
                time += planted[i].length;
        put_trace_record(&made, RECORD_LEAVE, time, NULL);
    }
    end_trace_chunk(&made, false);
    save(0);
}

START_TEST(two_noises_are_told_apart_among_random_delays)
{
    const struct planted planted[] = {{2500 * MICROSECOND, 125 * MILLISECOND},
                                      {30 * MICROSECOND, 4 * MILLISECOND}};
    make_steps((uint64_t)_i + 1, planted, 2, 150);
    struct trace_findings *findings = trace_findings_new(run_of(1));
    ck_assert_uint_eq(findings->noise.sources.count, 2);
    for (size_t i = 0; i < 2; i++) {
        ASSERT_NEAR(findings->noise.sources.items[i].length, (double)planted[i].length / 1e9, 0.05);
        ASSERT_NEAR(findings->noise.sources.items[i].period, (double)planted[i].period / 1e9, 0.02);
        ck_assert_uint_eq(findings->noise.sources.items[i].every_turns, 0);
    }
    free_with_run(findings);
}
END_TEST

START_TEST(random_delays_are_not_noise)
{
    for (uint64_t odds = 4; odds < 3000; odds = odds * 3 / 2) {
        make_steps(odds, NULL, 0, odds);
        struct trace_findings *findings = trace_findings_new(run_of(1));
        ck_assert_msg(!findings->noise.sources.count, "noise at odds of %d", (int)odds);
        ASSERT_NEAR(findings->noise.examined, 2, 0.01);
        free_with_run(findings);
    }
}
END_TEST

START_TEST(the_programs_own_rhythm_is_marked)
{
    begin_file(0);
    for (uint64_t turn = 0, time = 0; turn < 2000; turn++) {
        put_trace_record(&made, RECORD_ENTER + STEP, time, NULL);
        put_trace_record(&made, RECORD_LEAVE, time += turn % 50 ? MILLISECOND : 5 * MILLISECOND,
                         NULL);
    }
    end_trace_chunk(&made, false);
    save(0);
    struct trace_findings *findings = trace_findings_new(run_of(1));
    ck_assert_uint_eq(findings->noise.sources.count, 1);
    ck_assert_uint_eq(findings->noise.sources.items->every_turns, 50);
    free_with_run(findings);
}
END_TEST

/* Rank 1's clock runs fast by one part in 10,000, and began 3 s after rank 0's. */
START_TEST(offset_and_drift_are_removed)
{
    const uint64_t second = 1000 * MILLISECOND;
    for (int rank = 0; rank < 2; rank++) {
        uint64_t start = (100 + 3 * (uint64_t)rank) * second, rate = 10000 + (uint64_t)rank;
        begin_file(rank);
        for (uint64_t time = 104 * second; time <= 204 * second; time += 100 * second)
            put_trace_block(&made, TRACE_BLOCK_ALIGNMENT,
                            (const uint64_t[]){(time - start) * rate / 10000, time}, 2);
        put_trace_record(&made, RECORD_ENTER + STEP, (150 * second - start) * rate / 10000, NULL);
        end_trace_chunk(&made, false);
        save(rank);
    }
    struct trace_findings *findings = trace_findings_new(run_of(2));
    ck_assert_uint_eq(findings->trace->streams.count, 2);
    FOR_EACH (stream, findings->trace->streams) {
        struct event_reader *reader = events_open(findings->trace, stream);
        struct trace_event event;
        ck_assert(events_next(reader, &event));
        ck_assert_double_eq_tol((double)event.time, 50e9, 10);
        events_close(reader);
    }
    free_with_run(findings);
}
END_TEST

static uint64_t any_number(uint64_t *seed)
{
    return next_random(seed, 30) ? next_random(seed, 2)
                                 : next_random(seed, UINT64_MAX) << next_random(seed, 64);
}

static void make_nonsense(uint64_t *seed, int rank)
{
    begin_file(rank);
    for (int block = 0; block < 6; block++) {
        uint64_t numbers[7];
        for (int i = 0; i < 40; i++) {
            for (size_t n = 0; n < LENGTH(numbers); n++)
                numbers[n] = any_number(seed);
            uint64_t code =
                next_random(seed, 3) ? next_random(seed, RECORD_COUNT + 2) : RECORD_SYNC;
            numbers[0] = code == RECORD_SYNC ? next_random(seed, SYNC_KIND_COUNT + 1) : numbers[0];
            put_trace_record(&made, code < RECORD_COUNT ? code : RECORD_ENTER + code - RECORD_COUNT,
                             made.last_time + numbers[6], numbers);
        }
        end_trace_chunk(&made, !next_random(seed, 4));
        const enum trace_block types[] = {TRACE_BLOCK_COMMUNICATOR, TRACE_BLOCK_ALIGNMENT,
                                          TRACE_BLOCK_PROGRESS};
        put_trace_block(&made, types[block % 3], numbers, 4);
    }
    if (!next_random(seed, 4))
        made.file.bytes[next_random(seed, made.file.size)] ^= 0x10;
    if (!next_random(seed, 4))
        made.file.size = next_random(seed, made.file.size);
    save(rank);
}

START_TEST(any_records_read_as_a_sound_trace)
{
    for (uint64_t round = 0, seed = 1; round < 400; round++) {
        make_nonsense(&seed, 0);
        make_nonsense(&seed, 1);
        struct run *run = run_of(2);
        struct trace_findings *findings = trace_findings_new(run);
        struct outline outline = outline_of(findings->trace, (struct outline_limits){3, 4, 20, 5});
        FOR_EACH (lane, outline.lanes)
            FOR_EACH (span, lane->spans)
                ck_assert(0 <= span->start && span->start <= span->end &&
                          span->region < run->regions.count);
        FOR_EACH (arrow, outline.arrows)
            ck_assert_int_lt(arrow->sent, arrow->received);
        outline_free(&outline);
        const struct waits *waits = waits_of(run, FROM_TRACE, (struct crew){0});
        double caused = 0;
        FOR_EACH (cause, waits->routines)
            caused += cause->waiting;
        ck_assert(0 <= caused && caused <= 1.001 * waits->waiting);
        free_with_run(findings);
    }
}
END_TEST

/* Rank r starts at second r % 2 and runs for one, the first half of it in MPI. */
START_TEST(ranks_are_grouped_on_common_bins)
{
    struct writer section = {0};
    format_put_number(&section, 10 * MILLISECOND);
    for (int bin = 0; bin < TIMELINE_BINS; bin++)
        for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
            format_put_number(&section,
                              activity == ACTIVITY_MPI && bin < 50 ? TIMELINE_FULL_BIN : 0);
    struct run *run = run_of(1000);
    FOR_EACH (process, run->processes) {
        process->start = 1000 + process->rank % 2;
        process->wall = 1;
        APPEND(run->threads, (struct thread){.process = process,
                                             .timeline = cursor_over(section.bytes, section.size)});
    }
    thread_list threads = all_threads(run);
    struct binned_timeline binned = binned_timeline_of(run, threads, 4, 10);
    ck_assert_uint_eq(binned.rows.count, 10);
    ck_assert_int_eq(binned.rows.items[9].first->process->rank, 900);
    for (size_t bin = 0; bin < 4; bin++)
        ASSERT_NEAR(
            binned.rows.items[3].bins[bin].shares[bin % 2 ? ACTIVITY_COMPUTE : ACTIVITY_MPI], 0.5,
            1e-6);
    ASSERT_NEAR(binned.all.overall.shares[ACTIVITY_MPI], 0.5, 1e-6);
    binned_timeline_free(&binned);
    free(threads.items);
    run_free(run);
    format_writer_free(&section);
}
END_TEST

void add_tests(void)
{
    const char *reason = HAVE_ZSTD ? NULL : "needs zstd";
    add_test(two_noises_are_told_apart_among_random_delays, 4, reason);
    add_test(random_delays_are_not_noise, 1, reason);
    add_test(the_programs_own_rhythm_is_marked, 1, reason);
    add_test(offset_and_drift_are_removed, 1, reason);
    add_test(any_records_read_as_a_sound_trace, 1, reason);
    ADD_TEST(ranks_are_grouped_on_common_bins);
}
