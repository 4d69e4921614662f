#include "analysis/analyses/memory.h"

#include <math.h>

#include "analysis/analyses/merge.h"
#include "analysis/model/path_text.h"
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

static void find_paths(struct memory_use *use, struct run *run, const thread_list *threads)
{
    struct profile tree = merge_threads(run, threads);
    struct index by_node = {0};
    FOR_EACH (event, tree.events) {
        if (!add_event(&use->total, run, event) || event->context == NONE)
            continue;
        uint32_t position = index_add(&by_node, event->context, use->paths.count);
        if (position >= use->paths.count)
            APPEND(use->paths, (struct heap_path){.path = path_text(run, &tree, event->context),
                                                  tree.nodes.items[event->context].region});
        add_event(&use->paths.items[position].figures, run, event);
    }
    index_free(&by_node);
    profile_free(&tree);
    memory_sort_paths(use, HEAP_BY_BYTES);
}

static bool has_event(const struct run *run, const char *name)
{
    FOR_EACH (region, run->regions)
        if (region->kind == KIND_EVENT && !strcmp(region->name, name))
            return true;
    return false;
}

struct memory_use memory_use_of(struct run *run, const thread_list *threads)
{
    struct memory_use use = {.tracks_heap = has_event(run, EVENT_HEAP_HIGH_WATER) ||
                                            has_event(run, TAU_ALLOCATE),
                             .tracks_leaks = has_event(run, TAU_LEAK)};
    struct profile profile = {0};
    const struct process *process = NULL;
    double process_count = 0;
    FOR_EACH (each, *threads) {
        if ((*each)->process != process) {
            process = (*each)->process;
            process_count++;
            add_peak(&use.resident, process->peak_memory, process);
            use.tracks_leaks |= *process_fact(process, FACT_LEAKED_BLOCKS) != '\0';
        }
        if (!use.tracks_heap)
            continue;
        profile_load(&profile, run, *each);
        FOR_EACH (event, profile.event_totals)
            if (is_named(run, event, EVENT_HEAP_HIGH_WATER))
                add_peak(&use.high_water, event->max, process);
    }
    profile_free(&profile);
    use.resident.mean /= fmax(process_count, 1);
    use.high_water.mean /= fmax(process_count, 1);
    if (!use.resident.holder)
        use.resident.max = use.resident.mean = NAN;
    if (use.tracks_heap && !has_event(run, EVENT_HEAP_HIGH_WATER))
        use.high_water.max = use.high_water.mean = NAN;
    if (use.tracks_heap)
        find_paths(&use, run, threads);
    return use;
}

void memory_use_free(struct memory_use *use)
{
    FOR_EACH (path, use->paths)
        free(path->path);
    free(use->paths.items);
    *use = (struct memory_use){0};
}

static double figure_of(const struct heap_path *path, enum heap_order order)
{
    const struct heap_figures *figures = &path->figures;
    return order == HEAP_BY_BYTES   ? figures->allocated
           : order == HEAP_BY_CALLS ? (double)figures->allocations + (double)figures->frees
           : order == HEAP_BY_PEAK  ? figures->held_at_peak
                                    : figures->leaked + (double)figures->leaked_blocks / 1e12;
}

static int by_figure(const void *left, const void *right, void *order)
{
    const struct heap_path *a = left, *b = right;
    double of_a = figure_of(a, *(enum heap_order *)order);
    double of_b = figure_of(b, *(enum heap_order *)order);
    return of_a != of_b ? COMPARE(of_b, of_a) : strcmp(a->path, b->path);
}

size_t memory_sort_paths(struct memory_use *use, enum heap_order order)
{
    if (use->paths.count)
        qsort_r(use->paths.items, use->paths.count, sizeof *use->paths.items, by_figure, &order);
    size_t count = 0;
    while (count < use->paths.count && figure_of(&use->paths.items[count], order) > 0)
        count++;
    return count;
}
