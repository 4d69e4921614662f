#include "runtime/memory/heap.h"

#include <errno.h>

#include "runtime/format/pages.h"
#include "runtime/format/tracked_events.h"
#include "runtime/memory/touched.h"
#include "runtime/record/identity.h"
#include "runtime/system/system.h"

__thread struct heap_thread profrt_heap_thread;
struct heap profrt_heap;

static struct {
    const struct prof_region *allocate, *free, *leak, *held, *touched, *high_water;
} names;
static struct prof_event *_Atomic high_water;
static const unsigned *part_slot;

bool profrt_heap_start(const unsigned *slot)
{
    part_slot = slot;
    return (names.allocate = profrt_named_region(KIND_EVENT, EVENT_HEAP_ALLOCATE)) &&
           (names.free = profrt_named_region(KIND_EVENT, EVENT_HEAP_FREE)) &&
           (names.leak = profrt_named_region(KIND_EVENT, EVENT_HEAP_LEAK)) &&
           (names.held = profrt_named_region(KIND_EVENT, EVENT_HEAP_HELD)) &&
           (names.touched = profrt_named_region(KIND_EVENT, EVENT_HEAP_TOUCHED)) &&
           (names.high_water = profrt_named_region(KIND_EVENT, EVENT_HEAP_HIGH_WATER)) &&
           (profrt_heap.sites = pages_new((MOST_SITES + 1UL) * sizeof(void *)));
}

/* tcmalloc loses a block of its own as it starts. */
static const char *const allocators[] = {"ld-",         "libc.so",     "libtcmalloc",
                                         "libjemalloc", "libmimalloc", NULL};

/* A thread's. */
struct sites {
    struct prof_map by_place;
    struct heap_site *_Atomic newest;
};

static struct heap_site *new_site(struct prof_thread *thread, const struct prof_node *node,
                                  uint32_t stack)
{
    struct heap_site *site = profrt_arena_allocate(&thread->arena, sizeof *site);
    if (!site || !(site->allocations = profrt_stack_event(thread, node, stack, names.allocate)))
        return NULL;
    site->may_leak =
        profrt_settings.track_leaks && !(stack && profrt_allocated_in_constructor_of(allocators));
    site->owner = thread;
    profrt_lock();
    if (profrt_heap.site_count < MOST_SITES) {
        site->number = profrt_heap.site_count + 1;
        profrt_heap.sites[site->number] = site;
        profrt_heap.site_count++;
    }
    profrt_unlock();
    return site->number ? site : NULL;
}

static struct heap_site *add_site(struct prof_thread *thread, const struct prof_node *node,
                                  uint32_t stack, uint64_t key)
{
    profrt_begin_work();
    void **kept = &thread->part_data[*part_slot];
    struct sites *sites = *kept ?: (*kept = profrt_arena_allocate(&thread->arena, sizeof *sites));
    struct heap_site *site = sites ? new_site(thread, node, stack) : NULL;
    if (site) {
        profrt_map_add(&sites->by_place, key, site);
        site->older = sites->newest;
        sites->newest = site;
    }
    profrt_end_work();
    return site;
}

static struct heap_site *site_at(struct prof_thread *thread, const struct prof_node *node,
                                 uint32_t stack)
{
    uint64_t key = profrt_pair_key(stack, node->index);
    const struct sites *sites = thread->part_data[*part_slot];
    struct heap_site *site = sites ? profrt_map_find(&sites->by_place, key) : NULL;
    return LIKELY(site) ? site : add_site(thread, node, stack, key);
}

void *profrt_heap_find_account(enum call_kind kind, uint32_t stack)
{
    struct prof_thread *thread = profrt_this_thread;
    const struct prof_node *node = profrt_current_node();
    if (UNLIKELY(node->thread != thread))
        node = profrt_tree_mirror(thread, node);
    void *account = kind == CALL_FREES ? (void *)profrt_stack_event(thread, node, stack, names.free)
                                       : site_at(thread, node, stack);
    profrt_heap_thread.last[kind] = (struct heap_place){node, stack, account};
    return account;
}

void profrt_heap_trace(const struct prof_event *event, double value)
{
    profrt_busy++;
    profrt_tracer->event(profrt_this_thread, event->name, value);
    profrt_busy--;
}

void profrt_heap_thread_starts(struct prof_thread *thread)
{
    struct prof_event *none = NULL;
    if (!high_water)
        atomic_compare_exchange_strong(&high_water, &none,
                                       profrt_event(thread, NULL, names.high_water));
}

void profrt_heap_thread_ends(struct prof_thread *thread)
{
    (void)thread;
    profrt_heap.total += profrt_heap_thread.unreported;
    profrt_heap_thread = (struct heap_thread){0};
}

/* The child answers only for what it allocates itself. */
void profrt_heap_forked(void)
{
    profrt_shadow_clear();
    for (uint32_t i = 1; i <= profrt_heap.site_count; i++) {
        struct heap_site *site = profrt_heap.sites[i];
        site->balance = site->held = site->known_peak = 0;
        site->freed_by_others = site->measured_peak = 0;
    }
    profrt_heap.total = profrt_heap.peak = 0;
    profrt_heap_thread = (struct heap_thread){0};
    high_water = NULL;
    if (profrt_this_thread)
        profrt_heap_thread_starts(profrt_this_thread);
}

bool profrt_heap_note_leak(struct block block)
{
    struct heap_site *site = profrt_heap.sites[block.site];
    if (site->may_leak && !site->leaks)
        site->leaks = profrt_allocate(sizeof *site->leaks);
    if (site->leaks)
        profrt_event_add(site->leaks, (double)block.size);
    return site->leaks;
}

static int64_t held_at(const struct heap_site *site, int64_t peak)
{
    return site->known_peak >= peak ? site->held : heap_held_by(site);
}

/* Asking the kernel is slow. So a site's freed blocks are measured only up to what it held at the
   mark, and anew only when the mark has grown by a sixteenth. */
static bool has_outgrown_measures(const struct heap_site *site, int64_t peak)
{
    return peak - peak / 16 > site->measured_peak;
}

static void measure(struct touches *touches, int page_map, uintptr_t address, struct block block)
{
    touches->size += (int64_t)block.size;
    touches->touched += (int64_t)profrt_touched_bytes(page_map, address, block.size);
}

void profrt_heap_note_touches(uintptr_t address, struct block block)
{
    struct heap_site *site = profrt_heap.sites[block.site];
    int64_t peak = profrt_heap.peak;
    if (has_outgrown_measures(site, peak)) {
        site->freed.size = site->freed.touched = 0;
        site->measured_peak = peak;
    }
    if (site->freed.size >= held_at(site, peak) || profrt_process.is_sealed)
        return;
    int error = errno, page_map = profrt_open_page_map();
    if (page_map >= 0) {
        measure(&site->freed, page_map, address, block);
        profrt_close(page_map);
    }
    errno = error;
}

/* As of the last refresh. The map is closed after it. */
static int live_page_map;
static int64_t refreshed_peak;

static void measure_live(uintptr_t address, struct block block)
{
    if (block.size >= LARGE_BLOCK)
        measure(&profrt_heap.sites[block.site]->live, live_page_map, address, block);
}

/* What no measured block accounts for is in small ones. */
static int64_t touched_of(const struct heap_site *site, int64_t held, int64_t peak)
{
    bool has_freed = !has_outgrown_measures(site, peak);
    int64_t size = site->live.size + (has_freed ? site->freed.size : 0);
    int64_t touched = site->live.touched + (has_freed ? site->freed.touched : 0);
    return size > held ? (int64_t)((double)touched / (double)size * (double)held)
                       : held - size + touched;
}

static void set_value(struct prof_event *event, int64_t value)
{
    event->min = event->max = event->sum = (double)value;
    event->count = 1;
}

void profrt_heap_refresh(void)
{
    refreshed_peak = profrt_heap.peak;
    if (high_water)
        set_value(high_water, refreshed_peak);
    for (uint32_t i = 1; i <= profrt_heap.site_count; i++)
        profrt_heap.sites[i]->live = (struct touches){0};
    if ((live_page_map = profrt_open_page_map()) < 0)
        return;
    profrt_shadow_visit(HAS_LARGE_BLOCKS, measure_live);
    profrt_close(live_page_map);
}

void profrt_heap_list_events(const struct prof_thread *thread,
                             void (*add)(const struct prof_event *event, void *context),
                             void *context)
{
    const struct sites *sites = thread->part_data[*part_slot];
    for (const struct heap_site *site = sites ? sites->newest : NULL; site; site = site->older) {
        struct prof_event event = site->leaks ? *site->leaks : (struct prof_event){0};
        event.context = site->allocations->context;
        event.stack = site->allocations->stack;
        event.name = names.leak;
        add(&event, context);
        int64_t held = held_at(site, refreshed_peak);
        if (held <= 0)
            continue;
        event =
            (struct prof_event){.name = names.held, .context = event.context, .stack = event.stack};
        set_value(&event, held);
        add(&event, context);
        event.name = names.touched;
        set_value(&event, touched_of(site, held, refreshed_peak));
        if (live_page_map >= 0)
            add(&event, context);
    }
}
