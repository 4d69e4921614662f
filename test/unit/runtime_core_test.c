/* The runtime's tables and its tree, in the test's own process. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "runtime/core/clock.h"
#include "runtime/core/estimate.h"
#include "runtime/core/event.h"
#include "runtime/core/measure.h"
#include "runtime/core/storage.h"
#include "runtime/core/text.h"
#include "runtime/core/timeline.h"
#include "test/support/testing.h"

enum {
    ROUTINES = 5
};

/* The test program is itself measured, but has no use for a profile. */
static bool discard_record(enum process_state state, int detail)
{
    (void)state, (void)detail;
    return true;
}

static void leave_no_profile(void)
{
    profrt_job_saver = discard_record;
}

START_TEST(formatting_agrees_with_snprintf)
{
    uint64_t seed = 1;
    for (int i = 0; i < 1000; i++) {
        char ours[80], theirs[80];
        long number = (long)(next_random(&seed, UINT64_MAX) << next_random(&seed, 24));
        size_t room = 1 + next_random(&seed, sizeof ours);
        profrt_format(ours, room, "%ld %08x %.*s%c%%%zu", number, (unsigned)number, i % 6, "text",
                      'c', (size_t)i);
        ck_assert_int_gt(snprintf(theirs, room, "%ld %08x %.*s%c%%%zu", number, (unsigned)number,
                                  i % 6, "text", 'c', (size_t)i),
                         0);
        ck_assert_str_eq(ours, theirs);
    }
}
END_TEST

START_TEST(a_map_keeps_all_that_it_is_given)
{
    struct prof_map map = {0};
    bool found = true;
    for (uintptr_t i = 1; i <= 50000; i++)
        profrt_map_add(&map, site_finish_key(i), (void *)i);
    for (uintptr_t i = 1; i <= 50000; i++)
        found &= profrt_map_find(&map, site_finish_key(i)) == (void *)i;
    ck_assert(found);
    ck_assert_ptr_null(profrt_map_find(&map, site_finish_key(0)));
}
END_TEST

START_TEST(a_descriptor_and_its_parts_are_one_region)
{
    struct prof_region *region = profrt_region_of_descriptor("lsolve\t12\t40\t/a b/c.c\ngcc -O2");
    ck_assert_ptr_eq(profrt_region(KIND_LOOP, "solve", "/a b/c.c", 12, 40), region);
    ck_assert_str_eq(region->file, "/a b/c.c");
    ck_assert_ptr_ne(profrt_region(KIND_LOOP, "solve", "/a b/c.c", 13, 40), region);
}
END_TEST

struct walk {
    uint64_t seed;
    struct prof_region *regions[ROUTINES];
    uint64_t calls[ROUTINES][ROUTINES]; /* by caller and callee */
};

static void call_at_random(struct walk *walk, unsigned routine, int depth)
{
    prof_frame frame = profrt_enter(walk->regions[routine]);
    for (uint64_t calls = depth ? next_random(&walk->seed, 4) : 0; calls--;) {
        unsigned callee = (unsigned)next_random(&walk->seed, ROUTINES);
        walk->calls[routine][callee]++;
        call_at_random(walk, callee, depth - 1);
    }
    profrt_exit(frame);
}

/* Enough calls that most nodes stop reading the clock on the way. */
START_TEST(any_recursion_keeps_every_caller_and_every_tick)
{
    static struct walk walk = {.seed = 5};
    static const uint64_t none[ROUTINES][ROUTINES];
    for (unsigned i = 0; i < ROUTINES; i++)
        walk.regions[i] = profrt_region(KIND_ROUTINE, "routine", "walk.c", 1 + i, 0);
    for (int round = 0; round < 5000; round++)
        call_at_random(&walk, 0, 12);

    struct prof_thread *thread = profrt_thread();
    struct prof_estimate estimate;
    ck_assert(profrt_estimate(&estimate, thread, NULL, 0));
    double charged = 0, shared = 0;
    size_t untimed = 0;
    FOR_EACH_NODE (node, thread) {
        const struct prof_figures *figures = profrt_figures(&estimate, node->index);
        const struct prof_region *caller = node->caller   ? node->caller
                                           : node->parent ? node->parent->region
                                                          : NULL;
        if (caller && caller->line)
            walk.calls[caller->line - 1][node->region->line - 1] -= figures->calls;
        charged += (double)(node->amounts[0].open + node->amounts[0].settled);
        shared += figures->metrics[0].amount;
        untimed += !!(node->flags & NODE_UNTIMED);
    }
    ck_assert_mem_eq(walk.calls, none, sizeof none);
    ck_assert_uint_gt(untimed, 0);
    ASSERT_NEAR(shared, charged, 1e-9);
    profrt_estimate_free(&estimate);
}
END_TEST

START_TEST(untimed_children_need_one_look_in_the_table)
{
    struct prof_node *parent = profrt_thread()->root, *children[12];
    struct prof_region *region = profrt_region(KIND_ROUTINE, "child", "table.c", 1, 0);
    for (uint64_t i = 0; i < LENGTH(children); i++)
        children[i] = profrt_tree_child(parent, 1U << 20 | i << 4, region);
    for (size_t i = 1; i < LENGTH(children); i += 2) {
        children[i]->head.__counted_key = children[i]->key;
        profrt_tree_favour(parent, children[i]);
    }
    for (size_t i = 0; i < LENGTH(children); i++) {
        uint64_t key = children[i]->key;
        ck_assert_ptr_eq(profrt_tree_find(parent, key), children[i]);
        ck_assert(i % 2 == 0 ||
                  parent->head.__children[key & parent->head.__mask] == &children[i]->head);
    }
}
END_TEST

START_TEST(events_keep_their_precision_far_from_zero)
{
    struct prof_event event = {0};
    for (int i = 1; i <= 4; i++)
        profrt_event_add(&event, 1e12 + i);
    ck_assert_double_eq(event.offset_squares - event.offset_sum * event.offset_sum / 4, 5);
    ck_assert(event.min == 1e12 + 1 && event.max == 1e12 + 4);
}
END_TEST

START_TEST(doubling_the_bins_loses_nothing)
{
    static struct prof_timeline timeline;
    uint64_t seed = 7;
    int64_t at = profrt_clock.start_ticks, added = 0, kept = 0;
    for (int i = 0; i < 10000; i++) {
        int64_t length = (int64_t)next_random(&seed, 5000);
        profrt_timeline_spread(&timeline, ACTIVITY_MPI, at, at + length);
        added += length;
        at += 2 * length;
    }
    for (int bin = 0; bin < TIMELINE_BINS; bin++)
        kept += timeline.bins[bin][ACTIVITY_MPI];
    ck_assert_int_eq(kept, added);
}
END_TEST

void add_tests(void)
{
    leave_no_profile();
    pthread_atfork(NULL, NULL, leave_no_profile);
    ADD_TEST(formatting_agrees_with_snprintf);
    ADD_TEST(a_map_keeps_all_that_it_is_given);
    ADD_TEST(a_descriptor_and_its_parts_are_one_region);
    ADD_TEST(any_recursion_keeps_every_caller_and_every_tick);
    ADD_TEST(untimed_children_need_one_look_in_the_table);
    ADD_TEST(events_keep_their_precision_far_from_zero);
    ADD_TEST(doubling_the_bins_loses_nothing);
}
