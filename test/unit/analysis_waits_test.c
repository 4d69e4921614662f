/* The analysis of waiting, on lanes and traces whose times are exact. */
#include "analysis/readers/open.h"
#include "analysis/support/spill.h"
#include "analysis/waits/waits.h"
#include "runtime/format/sync_format.h"
#include "test/support/json_output.h"
#include "test/support/made_traces.h"
#include "test/support/mpi.h"
#include "test/support/testing.h"

#define MICROSECOND ((uint64_t)1000)

static struct made_ring usual_ring(int ranks, int steps_per_sum, bool delay_moves)
{
    return (struct made_ring){
        ranks, 200, steps_per_sum, 100 * MICROSECOND, delay_moves, .transfer = 2 * MICROSECOND};
}

static double seconds(uint64_t nanoseconds)
{
    return (double)nanoseconds / 1e9;
}

/* On 64 ranks the chains are too long to compare, so the blame is passed on from wait to wait. */
START_TEST(all_waiting_goes_back_to_the_delay)
{
    struct made_ring ring = usual_ring(_i & 1 ? 64 : 5, _i & 2 ? 10 : 0, _i & 4);
    make_ring("ring", &ring);
    struct run *run = run_open("ring");
    const struct waits *waits = waits_of(run, FROM_TRACE, (struct crew){0});
    ASSERT_NEAR(waits->waiting, seconds(ring.waiting), 1e-6);
    ASSERT_NEAR(waits->run_time, seconds(ring.run_time), 1e-6);
    const struct cause *cause = waits->routines.items;
    ck_assert_str_eq(run->regions.items[cause->routine].name, "physics");
    ASSERT_NEAR(cause->waiting, waits->waiting, 0.001);
    ck_assert(ring.delay_moves || cause->direct < 0.9 * cause->waiting);
    ck_assert(ring.delay_moves ? cause->processes > 4
                               : cause->processes == 1 && cause->process->rank == 1);

    double critical = 0;
    FOR_EACH (routine, waits->critical_path)
        critical += routine->seconds;
    ASSERT_NEAR(critical, waits->run_time, 1e-6);
    if (!ring.delay_moves)
        ASSERT_NEAR(waits->critical_path.items->seconds,
                    ring.steps * seconds(RING_WORK + ring.delay), 1e-6);
    run_close(run);
}
END_TEST

static void check_prediction(const char *change, struct made_ring changed, double tolerance)
{
    make_ring(NULL, &changed);
    ASSERT_NEAR(number_at(JSON_FROM("prof predict --json %s ring", change), "predicted_seconds"),
                seconds(changed.run_time), tolerance);
}

START_TEST(predictions_are_what_the_change_would_give)
{
    struct made_ring ring = usual_ring(5, 10, _i), changed = ring;
    make_ring("ring", &ring);
    check_prediction("--faster dynamics=1", ring, 1e-6);
    changed.transfer = 0;
    check_prediction("--ideal-network", changed, 1e-6);
    changed.delay = 0;
    make_ring(NULL, &changed);
    ASSERT_NEAR(number_at(JSON_FROM("prof predict --json --ideal-network --balance physics ring"),
                          "predicted_seconds"),
                seconds(changed.run_time + (uint64_t)ring.steps * ring.delay / 5), 0.001);
    changed.delay = ring.delay;
    make_ring(NULL, &changed);
    ASSERT_NEAR(number_at(JSON_FROM("prof predict --json --ideal-network --faster step=4x ring"),
                          "predicted_seconds"),
                seconds(changed.run_time) / 4, 0.001);
    json_t *figures = json_at(JSON_FROM("prof waits --json ring"), "ideal_network_seconds");
    ASSERT_NEAR(json_number_value(figures), seconds(changed.run_time), 1e-6);
}
END_TEST

START_TEST(a_bad_request_names_its_cause)
{
    static const char *const requests[][2] = {
        {"", "name a change"},
        {"--faster physics", "NAME=FACTOR"},
        {"--faster physics=0", "above 0"},
        {"--faster physics=two", "NAME=FACTOR"},
        {"--balance nothing", "no routine 'nothing'"},
    };
    struct made_ring ring = usual_ring(3, 0, false);
    make_ring("ring", &ring);
    for (size_t i = 0; i < LENGTH(requests); i++) {
        struct outcome outcome = shell("prof predict %s ring", requests[i][0]);
        ck_assert_int_ne(outcome.status, 0);
        ASSERT_CONTAINS(outcome.errors, requests[i][1]);
    }
}
END_TEST

START_TEST(jitter_alone_is_no_cause)
{
    struct made_ring ring = usual_ring(8, 10, false);
    ring.delay = 0;
    ring.jitter = MICROSECOND;
    make_ring("ring", &ring);
    ck_assert_uint_eq(length_at(JSON_FROM("prof waits --json ring"), "causes"), 0);
    ck_assert_str_eq(text_at(JSON_FROM("prof waits --json --all ring"), "causes.0.routine"),
                     "dynamics");
}
END_TEST

/* The error is greater than a transfer, so messages seem to arrive before they are sent. */
START_TEST(clocks_that_disagree_lose_no_partner)
{
    struct made_ring ring = usual_ring(6, 10, false);
    ring.clock_error = 5 * MICROSECOND;
    make_ring("ring", &ring);
    json_t *waits = JSON_FROM("prof waits --json ring");
    ck_assert_uint_eq(length_at(waits, "notes"), 0);
    ck_assert_str_eq(text_at(waits, "causes.0.routine"), "physics");
    ASSERT_NEAR(number_at(waits, "causes.0.waiting_seconds"), seconds(ring.waiting), 0.05);
}
END_TEST

START_TEST(a_damaged_trace_gives_what_it_holds)
{
    static const char *const damages[][2] = {
        {"truncate -s $(($(wc -c <$F) / 2)) $F", "is cut short"},
        {"printf 'damaged!' | dd of=$F bs=1 seek=$(($(wc -c <$F) * 2 / 3)) conv=notrunc",
         "is damaged"},
        {"rm $F", "cannot be read"},
    };
    struct made_ring ring = usual_ring(4, 10, false);
    ring.steps = 3000;
    ring.jitter = MICROSECOND;
    make_ring("ring", &ring);
    RUN("F=$(ls ring/3-*.trace); %s", damages[_i][0]);
    json_t *waits = JSON_FROM("prof waits --json ring");
    ASSERT_CONTAINS(text_at(waits, "notes.0"), damages[_i][1]);
    ASSERT_CONTAINS(RUN("prof waits ring | tr '\\n' ' '"), "only what the trace holds");
    ck_assert(json_is_null(json_at(waits, "ideal_network_seconds")));
    ck_assert_double_lt(number_at(waits, "waiting_seconds"), 0.9 * seconds(ring.waiting));
    if (_i < 2) {
        ck_assert_str_eq(text_at(waits, "causes.0.routine"), "physics");
        ck_assert_double_eq(number_at(waits, "causes.0.rank"), 1);
    }
}
END_TEST

/* Without a launcher's other processes, the first does their shares itself. */
START_TEST(processes_share_a_trace_and_agree)
{
    struct made_ring ring = usual_ring(16, 10, true);
    ring.jitter = 5 * MICROSECOND;
    make_ring("ring", &ring);
    const char *alone = RUN("prof waits --json --all ring");
    ck_assert_str_eq(RUN(CONFIGURED_MPIEXEC " -n 3 prof waits --json --all ring"), alone);
    ck_assert_str_eq(RUN(CONFIGURED_MPIEXEC " -n 1 prof waits --json --all ring : -n 2 true"),
                     alone);
    ck_assert_str_eq(RUN("ls -A ring | grep -c waits || true"), "0\n");
}
END_TEST

static void put_any_log(struct writer *out, uint64_t *seed)
{
    FORMAT_PUT_NUMBERS(out, 0, 1, 1, 0, next_random(seed, 2) * next_random(seed, 30), 8);
    format_put_real(out, 1);
    for (int call = 0; call < 60; call++) {
        FORMAT_PUT_NUMBERS(out, next_random(seed, 10) ? 0 : next_random(seed, 100000),
                           next_random(seed, 9000), next_random(seed, 9000), 0,
                           next_random(seed, 6), 1, next_random(seed, 9000), 0);
        for (uint64_t syncs = 1 + next_random(seed, 3); syncs; syncs--)
            FORMAT_PUT_NUMBERS(out, 1 + next_random(seed, SYNC_KIND_COUNT - 1),
                               next_random(seed, 5), next_random(seed, 2), next_random(seed, 3));
        format_put_number(out, SYNC_NONE);
    }
    if (!next_random(seed, 4))
        out->bytes[next_random(seed, out->size)] = (unsigned char)next_random(seed, 256);
}

START_TEST(any_log_gives_sound_figures)
{
    struct made_ring ring = {3, 1, .delay = 0};
    make_ring("ring", &ring);
    for (uint64_t round = 0, seed = 1; round < 500; round++) {
        struct run *run = run_open("ring");
        struct writer logs[3] = {0};
        for (size_t i = 0; i < LENGTH(logs); i++) {
            put_any_log(&logs[i], &seed);
            APPEND(run->processes.items[i].own.sections,
                   (struct section){SECTION_SYNCS, cursor_over(logs[i].bytes, logs[i].size)});
        }
        const struct waits *waits = waits_of(run, FROM_LOGS, (struct crew){0});
        double caused = 0;
        FOR_EACH (cause, waits->routines)
            caused += cause->waiting;
        ck_assert_msg(0 <= caused && caused <= 1.001 * waits->waiting, "round %d", (int)round);
        run_close(run);
        for (size_t i = 0; i < LENGTH(logs); i++)
            format_writer_free(&logs[i]);
    }
}
END_TEST

START_TEST(a_spill_gives_back_what_it_got)
{
    struct spill spill = {0};
    uint64_t seed = 1, block[4096], count = 0;
    while (count < (3 << 20)) {
        size_t size = next_random(&seed, LENGTH(block));
        for (size_t i = 0; i < size; i++)
            block[i] = count++;
        spill_append(&spill, block, size * sizeof *block);
    }
    ck_assert_ptr_nonnull(spill.file);
    for (size_t size; count; count -= size) {
        uint64_t at = next_random(&seed, count);
        spill_read(&spill, at * sizeof at, block, sizeof at);
        ck_assert_uint_eq(*block, at);
        size = 1 + next_random(&seed, count < LENGTH(block) ? count : LENGTH(block));
        ck_assert(spill_pop(&spill, block, size * sizeof *block));
        ck_assert(block[0] == count - size && block[size - 1] == count - 1);
    }
    ck_assert(!spill_pop(&spill, block, 1));
    spill_free(&spill);
}
END_TEST

START_TEST(an_index_forgets_only_what_is_removed)
{
    struct index index = {0};
    bool is_held[300] = {0};
    for (uint64_t seed = 1, round = 0; round < 5000; round++) {
        uint64_t key = next_random(&seed, LENGTH(is_held));
        ck_assert_uint_eq(index_find(&index, key), is_held[key] ? key : NONE);
        if ((is_held[key] = next_random(&seed, 2)))
            index_add(&index, key, key);
        else
            index_remove(&index, key);
    }
    index_free(&index);
}
END_TEST

void add_tests(void)
{
    const char *reason = HAVE_ZSTD ? NULL : "needs zstd";
    add_test(all_waiting_goes_back_to_the_delay, 8, reason);
    add_test(predictions_are_what_the_change_would_give, 2, reason);
    add_test(a_bad_request_names_its_cause, 1, reason);
    add_test(jitter_alone_is_no_cause, 1, reason);
    add_test(clocks_that_disagree_lose_no_partner, 1, reason);
    add_test(a_damaged_trace_gives_what_it_holds, 3, reason);
    add_test(processes_share_a_trace_and_agree, 1, reason ?: lacks_mpich());
    ADD_TEST(any_log_gives_sound_figures);
    ADD_TEST(a_spill_gives_back_what_it_got);
    ADD_TEST(an_index_forgets_only_what_is_removed);
}
