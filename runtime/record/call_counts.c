#define PROF_OWNS_OFFSETS
#include "runtime/record/call_counts.h"

#include <limits.h>

#include "runtime/probe/counts.h"
#include "runtime/record/counted_modules.h"
#include "runtime/record/pauses.h"

enum {
    CACHE_LINE = 64
};

extern __thread long __prof_offsets[PROF_MOST_TABLES];
__thread long __prof_offsets[PROF_MOST_TABLES];

/* One thread's counts of a set. Both arrays go by the places of the tags. */
struct count_view {
    struct count_view *next;
    const struct count_set *set;
    const volatile __prof_count *counts;
    int64_t *seen;
};

struct muted_count {
    struct muted_count *next;
    const struct prof_region *region;
    volatile __prof_count *count;
    int64_t seen;
};

static struct muted_count *spare_muted;

static void add_calls(struct prof_thread *thread, const struct prof_region *region, int64_t calls)
{
    if (!region || region->excluded || profrt_pauses.active)
        return;
    struct prof_counts *counts = &thread->counts;
    struct prof_tally *tally = profrt_map_obtain(&counts->tally_by_key, region->key, sizeof *tally);
    if (!tally)
        return;
    tally->calls += calls;
    if (!tally->region) {
        tally->region = region;
        tally->next = counts->tallies;
        counts->tallies = tally;
    }
}

static void collect_view(struct prof_thread *thread, const struct count_view *view)
{
    const struct count_set *set = view->set;
    for (size_t i = 0; i < set->size; i++) {
        int64_t tag = set->tags[i];
        if (!is_count_tag(tag))
            continue;
        int64_t calls = set->is_table ? view->counts[i - 1] : view->counts[i] - tag;
        if (calls == view->seen[i])
            continue;
        const char *descriptor = profrt_descriptor_of_tag(set, tag);
        if (descriptor)
            add_calls(thread, profrt_region_of_descriptor(descriptor), calls - view->seen[i]);
        view->seen[i] = calls;
    }
}

static void collect_thread(struct prof_thread *thread)
{
    for (const struct count_view *view = thread->counts.views; view; view = view->next)
        collect_view(thread, view);
    for (struct muted_count *muted = thread->counts.muted; muted; muted = muted->next) {
        int64_t left = *muted->count;
        if (left != muted->seen)
            add_calls(thread, muted->region, muted->seen - left);
        muted->seen = left;
    }
}

/* The table itself serves threads that have no copy yet. Its calls go to the first thread. */
static void collect_shared(const struct count_set *set)
{
    if (set->table && profrt_threads)
        collect_view(profrt_threads, &(struct count_view){NULL, set, set->table, set->seen});
}

void profrt_counts_collect(void)
{
    profrt_lock();
    profrt_begin_racing();
    FOR_EACH_THREAD (thread)
        if (thread->counts.offsets)
            collect_thread(thread);
    FOR_EACH_COUNT_SET(set)
    collect_shared(set);
    profrt_end_racing();
    profrt_unlock();
}

static struct count_view *view_of(struct prof_counts *counts, const struct count_set *set)
{
    struct count_view *view = counts->views;
    while (view && view->set != set)
        view = view->next;
    if (view)
        return view;
    size_t size = set->size * sizeof(int64_t);
    char *copy = set->is_table ? profrt_allocate(size + (size_t)2 * CACHE_LINE) : NULL;
    int64_t *seen = profrt_allocate(size);
    if (!seen || (set->is_table && !copy) || !(view = profrt_allocate(sizeof *view)))
        return NULL;
    *view = (struct count_view){counts->views, set,
                                copy ? (__prof_count *)(copy + CACHE_LINE) : NULL, seen};
    return counts->views = view;
}

/* Gives a running thread its counts of a set. */
static void connect_view(struct prof_counts *counts, const struct count_set *set, bool goes_on)
{
    struct count_view *view = !set->is_table || set->number ? view_of(counts, set) : NULL;
    if (!view)
        return;
    if (set->is_table) {
        counts->offsets[set->number] =
            ((intptr_t)view->counts - set->address) / (intptr_t)sizeof(int64_t);
        return;
    }
    view->counts = (__prof_count *)((intptr_t)counts->offsets + set->address);
    if (!goes_on)
        memset(view->seen, 0, set->size * sizeof *view->seen);
}

void profrt_counts_start(struct prof_thread *thread, bool goes_on)
{
    profrt_lock();
    thread->counts.offsets = __prof_offsets;
    FOR_EACH_COUNT_SET(set)
    connect_view(&thread->counts, set, goes_on);
    profrt_unlock();
}

/* A probe that runs after this calls the runtime again. */
static void unmute_all(struct prof_counts *counts)
{
    for (struct muted_count *muted; (muted = counts->muted);) {
        *muted->count = 0;
        counts->muted = muted->next;
        muted->next = spare_muted;
        spare_muted = muted;
    }
}

void profrt_counts_stop(struct prof_thread *thread)
{
    profrt_lock();
    collect_thread(thread);
    unmute_all(&thread->counts);
    memset(__prof_offsets, 0, sizeof __prof_offsets);
    thread->counts.offsets = NULL;
    profrt_unlock();
}

static void skip_calls_so_far(const struct count_view *view)
{
    const struct count_set *set = view->set;
    for (size_t i = 0; i < set->size; i++)
        if (is_count_tag(set->tags[i]))
            view->seen[i] = set->is_table ? view->counts[i - 1] : view->counts[i] - set->tags[i];
}

void profrt_counts_forked(struct prof_thread *thread)
{
    struct prof_counts *counts = &thread->counts;
    for (const struct count_view *view = counts->views; view; view = view->next)
        skip_calls_so_far(view);
    FOR_EACH_COUNT_SET(set)
    if (set->table)
        skip_calls_so_far(&(struct count_view){NULL, set, set->table, set->seen});
    unmute_all(counts);
    counts->tallies = NULL;
    counts->tally_by_key = (struct prof_map){0};
}

bool profrt_mute(struct prof_thread *thread, __prof_count *count, const struct prof_region *region,
                 const void *address)
{
    const struct prof_module *module = profrt_module_at(address);
    if (!module || profrt_module_holds(module, count))
        return false;
    profrt_lock();
    profrt_note_counted_module(module);
    struct muted_count *muted = spare_muted;
    if (muted)
        spare_muted = muted->next;
    if (muted || (muted = profrt_allocate(sizeof *muted))) {
        *count = LLONG_MAX;
        *muted = (struct muted_count){thread->counts.muted, region, count, LLONG_MAX};
        thread->counts.muted = muted;
    }
    profrt_unlock();
    return muted;
}

void profrt_counts_add_table(const struct __prof_table *table)
{
    profrt_begin_work();
    const struct prof_module *module = profrt_module_at(table);
    profrt_lock();
    const struct count_set *set = module ? profrt_load_count_table(module, table) : NULL;
    FOR_EACH_THREAD (thread)
        if (set && thread->counts.offsets)
            connect_view(&thread->counts, set, true);
    ((struct __prof_table *)table)->__number = set ? set->number : 0;
    profrt_unlock();
    profrt_end_work();
}

/* This also runs at exit, when the library may yet be called. So the threads keep their copies. */
void profrt_counts_remove_table(const struct __prof_table *table)
{
    profrt_lock();
    FOR_EACH_COUNT_SET(set)
    {
        if (set->table == profrt_table_edge(&table->__start)) {
            collect_shared(set);
            profrt_unload_count_table(set);
        }
    }
    profrt_unlock();
}

void profrt_find_thread_local_counts(void)
{
    profrt_load_thread_local_counts(__prof_offsets);
}
