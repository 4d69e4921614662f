/* pprof --memory */
#include "analysis/analyses/memory.h"

#include "analysis/views/view.h"

static void print_peak(const char *what, const struct memory_peak *peak, bool has_several)
{
    printf("  %-22s %10s", what, peak->holder ? as_bytes(peak->max).text : "unknown");
    if (has_several && peak->holder) {
        bool has_rank = peak->holder->rank >= 0;
        printf("  on %s %d; mean %s", has_rank ? "rank" : "process",
               has_rank ? peak->holder->rank : peak->holder->id, as_bytes(peak->mean).text);
    }
    putchar('\n');
}

static void print_total(const char *what, double bytes, uint64_t count, const char *unit)
{
    printf("  %-22s %10s  in %s %s%s (%s bytes)\n", what, as_bytes(bytes).text,
           with_commas((double)count).text, unit, plural((double)count), with_commas(bytes).text);
}

static void print_figures(const struct heap_figures *figures, const struct heap_figures *total,
                          enum heap_order order)
{
    if (order == HEAP_BY_PEAK) {
        printf("%10s %6.1f%%", as_bytes(figures->held_at_peak).text,
               100 * figures->held_at_peak / total->held_at_peak);
    } else if (order == HEAP_BY_LEAKS) {
        printf("%15s %13s", with_commas(figures->leaked).text,
               with_commas((double)figures->leaked_blocks).text);
    } else {
        double calls = (double)figures->allocations;
        printf("%10s %13s %13s %10s %10s", as_bytes(figures->allocated).text,
               with_commas(calls).text, with_commas((double)figures->frees).text,
               calls > 0 ? as_bytes(figures->allocated / calls).text : "-",
               calls > 0 ? as_bytes(figures->largest).text : "-");
    }
}

static void print_paths(const struct report *report, struct memory_use *use, enum heap_order order,
                        const char *title, const char *columns)
{
    size_t count = memory_sort_paths(use, order), shown = 0;
    if (count)
        printf("\n%s:\n%s  Call path\n", title, columns);
    for (; shown < count && shown < report->row_limit; shown++) {
        const struct heap_path *path = &use->paths.items[shown];
        const struct region *region = &report->run->regions.items[path->region];
        print_figures(&path->figures, &use->total, order);
        fputs("  ", stdout);
        print_call_path(path->path, report->row_limit);
        if (*region->file) {
            fputs("  ", stdout);
            print_location(report->run, region->file, region->line);
        }
        putchar('\n');
    }
    print_left_out(shown, count);
}

static void print_heap(const struct report *report, struct memory_use *use, bool has_several)
{
    static const char allocation_columns[] =
        " Allocated   Allocations         Frees       Mean    Largest";
    const struct heap_figures *total = &use->total;
    print_peak("Heap high-water mark", &use->high_water, has_several);
    print_total("Allocated", total->allocated, total->allocations, "call");
    print_total("Freed", total->freed, total->frees, "call");
    if (use->tracks_leaks)
        print_total("Leaked", total->leaked, total->leaked_blocks, "block");
    else
        puts("  Leaks are found at the end of a run with PROF_TRACK_LEAKS=1.");
    print_paths(report, use, HEAP_BY_PEAK, "HELD AT THE HIGH-WATER MARK", "      Held   Share");
    print_paths(report, use, HEAP_BY_BYTES, "MOST BYTES ALLOCATED", allocation_columns);
    print_paths(report, use, HEAP_BY_CALLS, "MOST CALLS OF THE ALLOCATOR", allocation_columns);
    print_paths(report, use, HEAP_BY_LEAKS, "LEAKS, by where they were allocated",
                "          Bytes        Blocks");
}

static void print_memory(const struct report *report, const char *value)
{
    (void)value;
    const thread_list *threads = &report->threads;
    struct memory_use use = memory_use_of(report->run, threads);
    bool has_several =
        threads->count && threads->items[0]->process != threads->items[threads->count - 1]->process;
    printf("MEMORY%s:\n", has_several ? "; peaks are of one process, the rest sums over all" : "");
    print_peak("Peak resident size", &use.resident, has_several);
    if (use.tracks_heap)
        print_heap(report, &use, has_several);
    else
        puts("  The heap was not tracked. Run with PROF_TRACK_MEMORY=1 or PROF_TRACK_LEAKS=1.");
    memory_use_free(&use);
}

static const struct view memory = {"memory", NULL, "how much memory, where, and what leaked",
                                   print_memory};
REGISTER(view, memory);
