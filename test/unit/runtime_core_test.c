/* The runtime's tables and its tree, in the test's own process. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/measure.h"
#include "runtime/core/pause.h"
#include "runtime/output/storage.h"
#include "runtime/record/event.h"
#include "runtime/record/timeline.h"
#include "runtime/system/clock.h"
#include "runtime/system/mutex.h"
#include "runtime/system/text.h"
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
    int64_t began = profrt_thread()->last_ticks;
    FOR_EACH_NODE (node, profrt_thread())
        began -= node->amounts[0];
    for (int round = 0; round < 5000; round++)
        call_at_random(&walk, 0, 12);

    struct prof_thread *thread = profrt_thread();
    int64_t charged = 0;
    size_t untimed = 0;
    FOR_EACH_NODE (node, thread) {
        const struct prof_region *caller = node->caller   ? node->caller
                                           : node->parent ? node->parent->region
                                                          : NULL;
        if (caller && caller->line)
            walk.calls[caller->line - 1][node->region->line - 1] -= node->calls;
        charged += node->amounts[0];
        untimed += !!(node->flags & NODE_UNTIMED);
    }
    ck_assert_mem_eq(walk.calls, none, sizeof none);
    ck_assert_uint_gt(untimed, 0);
    ck_assert_int_eq(charged, thread->last_ticks - began);
}
END_TEST

static bool climbs_to(const struct prof_node *node, const struct prof_node *ancestor)
{
    while (node && node != ancestor)
        node = node->parent;
    return node;
}

/* Long branches, with few enough routines that some recur. */
START_TEST(deep_trees_know_their_ancestors_and_their_recursion)
{
    enum {
        NODES = 3000
    };
    static struct prof_node *nodes[NODES];
    uint64_t seed = 3;
    size_t wrong = 0, recursive = 0;
    nodes[0] = profrt_thread()->root;
    for (size_t count = 1; count < NODES;) {
        struct prof_node *parent =
            nodes[next_random(&seed, 200) ? count - 1 : next_random(&seed, count)];
        struct prof_region *region =
            profrt_region(KIND_ROUTINE, "deep", "deep.c", (uint32_t)next_random(&seed, 1000), 0);
        bool recurs = false;
        for (const struct prof_node *above = parent; above; above = above->parent)
            recurs |= above->region == region;
        struct prof_node *child = profrt_tree_child(parent, region->key, region);
        wrong += recurs != (child->flags & NODE_RECURSIVE);
        recursive += recurs;
        if (!recurs)
            nodes[count++] = child;
    }
    for (int i = 0; i < 100000; i++) {
        const struct prof_node *a = nodes[next_random(&seed, NODES)],
                               *b = nodes[next_random(&seed, NODES)];
        wrong += profrt_tree_is_within(a, b) != climbs_to(a, b);
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert_uint_gt(recursive, 100);
}
END_TEST

START_TEST(an_untimed_node_counts_only_between_pauses)
{
    struct prof_node *root = profrt_thread()->root;
    struct prof_region *region = profrt_region(KIND_ROUTINE, "hot", "pause.c", 1, 0);
    for (int round = 0; round < 40; round++) {
        for (int i = 0; i < 20000; i++)
            profrt_exit(profrt_enter(region));
        profrt_set_paused(round % 2 == 0);
    }
    profrt_exit(profrt_enter(region));
    ck_assert(profrt_tree_find(root, region->key)->flags & NODE_UNTIMED);

    ck_assert_uint_eq(profrt_tree_find(root, region->key)->calls, 400001);
}
END_TEST

static struct prof_mutex mutex;

static void *count_under_mutex(void *count)
{
    for (int i = 0; i < 20000; i++) {
        profrt_mutex_take(&mutex);
        long before = *(long *)count;
        if (i % 1000 == 0)
            usleep(100);
        *(long *)count = before + 1;
        profrt_mutex_release(&mutex);
    }
    return NULL;
}

START_TEST(a_mutex_excludes_others_and_refuses_its_holder)
{
    pthread_t threads[8];
    long count = 0;
    ck_assert(profrt_mutex_take(&mutex));
    ck_assert(!profrt_mutex_take(&mutex));
    for (size_t i = 0; i < LENGTH(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, count_under_mutex, &count), 0);
    profrt_mutex_release(&mutex);
    for (size_t i = 0; i < LENGTH(threads); i++)
        pthread_join(threads[i], NULL);
    ck_assert_int_eq(count, 160000);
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
    ADD_TEST(deep_trees_know_their_ancestors_and_their_recursion);
    ADD_TEST(an_untimed_node_counts_only_between_pauses);
    ADD_TEST(a_mutex_excludes_others_and_refuses_its_holder);
    ADD_TEST(events_keep_their_precision_far_from_zero);
    ADD_TEST(doubling_the_bins_loses_nothing);
}
