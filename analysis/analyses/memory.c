#include "analysis/analyses/memory.h"

#include <math.h>

#include "runtime/format/tracked_events.h"

/* TAU's names for the same. It has no high-water mark. */
#define TAU_ALLOCATE "Heap Allocate"
#define TAU_FREE "Heap Free"
#define TAU_LEAK "MEMORY LEAK! Heap Allocate"

static void add_peak(struct memory_peak *peak, double bytes, const struct process *process)
{
    peak->mean += bytes;
    if (bytes > peak->max) {
        peak->max = bytes;
        peak->holder = process;
    }
}

static bool is_named(const struct run *run, const struct event *event, const char *name)
{
    return !strcmp(run->regions.items[event->region].name, name);
}

/* False if the event is not one of the heap's. */
static bool add_event(struct heap_figures *figures, const struct run *run,
                      const struct event *event)
{
    if (is_named(run, event, EVENT_HEAP_ALLOCATE) || is_named(run, event, TAU_ALLOCATE)) {
        figures->allocations += event->count;
        figures->allocated += event->sum;
        figures->largest = fmax(figures->largest, event->max);
    } else if (is_named(run, event, EVENT_HEAP_FREE) || is_named(run, event, TAU_FREE)) {
        figures->frees += event->count;
        figures->freed += event->sum;
    } else if (is_named(run, event, EVENT_HEAP_LEAK) || is_named(run, event, TAU_LEAK)) {
        figures->leaked_blocks += event->count;
        figures->leaked += event->sum;
    } else if (is_named(run, event, EVENT_HEAP_HELD)) {
        figures->held_at_peak += event->sum;
    } else {
        return false;
    }
    return true;
}

static bool has_event(const struct run *run, const char *name)
{
    FOR_EACH (region, run->regions)
        if (region->kind == KIND_EVENT && !strcmp(region->name, name))
            return true;
    return false;
}

struct memory_use memory_use_begin(const struct run *run, const thread_list *threads)
{
    struct memory_use use = {.tracks_heap = has_event(run, EVENT_HEAP_HIGH_WATER) ||
                                            has_event(run, TAU_ALLOCATE),
                             .tracks_leaks = has_event(run, TAU_LEAK)};
    const struct process *process = NULL;
    FOR_EACH (each, *threads) {
        if ((*each)->process == process)
            continue;
        process = (*each)->process;
        use.process_count++;
        add_peak(&use.resident, process->peak_memory, process);
        use.tracks_leaks |= *process_fact(process, FACT_LEAKED_BLOCKS) != '\0';
    }
    return use;
}

void memory_use_add(struct memory_use *use, const struct run *run, const struct thread *thread,
                    const struct profile *profile)
{
    FOR_EACH (event, profile->event_totals)
        if (use->tracks_heap && is_named(run, event, EVENT_HEAP_HIGH_WATER))
            add_peak(&use->high_water, event->max, thread->process);
    if (use->tracks_heap)
        arrays_add(&use->arrays, run, thread, profile);
}

static int by_bytes(const void *left, const void *right)
{
    const struct heap_path *a = left, *b = right;
    return COMPARE(b->figures.allocated, a->figures.allocated) ?: COMPARE(a->node, b->node);
}

void memory_use_finish(struct memory_use *use, const struct run *run, const struct profile *merged)
{
    use->resident.mean /= fmax(use->process_count, 1);
    use->high_water.mean /= fmax(use->process_count, 1);
    if (!use->resident.holder)
        use->resident.max = use->resident.mean = NAN;
    if (!use->tracks_heap)
        return;
    if (!has_event(run, EVENT_HEAP_HIGH_WATER))
        use->high_water.max = use->high_water.mean = NAN;
    struct index by_node = {0};
    FOR_EACH (event, merged->events) {
        if (!add_event(&use->total, run, event) || event->context == NONE)
            continue;
        uint32_t position = index_add(&by_node, event->context, use->paths.count);
        if (position >= use->paths.count)
            APPEND(use->paths,
                   (struct heap_path){event->context,
                                      .region = merged->nodes.items[event->context].region});
        add_event(&use->paths.items[position].figures, run, event);
    }
    index_free(&by_node);
    SORT(use->paths, by_bytes);
    arrays_finish(&use->arrays);
}

void memory_use_free(struct memory_use *use)
{
    arrays_free(&use->arrays);
    free(use->paths.items);
    *use = (struct memory_use){0};
}
