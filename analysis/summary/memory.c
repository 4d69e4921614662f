/* Memory against the node's, and allocation churn: from heap tracking, samples or page faults. */
#include <fnmatch.h>
#include <math.h>

#include "analysis/analyses/naming.h"
#include "analysis/model/path_text.h"
#include "analysis/summary/summary.h"

/* About what glibc takes for a small block's malloc and free. */
#define ALLOCATION_COST 25e-9
#define PAGE_SIZE 4096
/* Pages are mapped again and again if the faults cover the peak this many times. */
#define REFAULTS 5
#define LEAST_CHURN_SHARE 0.1
#define NEARLY_FULL 0.9
#define LARGE_ARRAY 0.02 /* of the resident size */

#define CHURN_KIND "allocation-churn"
#define CHURN_TITLE "Allocation churn"
#define REUSE "Allocate once, outside the loop, and reuse the block; or use the stack or a pool."
#define ALLOCATORS                                                                            \
    "?(__libc_|__GI___libc_|_int_|tcache_)@(malloc|calloc|realloc|free|cfree|memalign|posix_" \
    "memalign|"                                                                               \
    "malloc_consolidate|operator new*|operator delete*)"

/* The processes' peaks added up, on the host where that is the greatest part of its memory. */
static double fullest_node(const struct run *run, double *node_memory)
{
    struct index hosts = {0};
    double *sums = NEW_ARRAY(double, run->processes.count), fullest = NAN;
    FOR_EACH (process, run->processes) {
        double *sum =
            &sums[index_add(&hosts, hash_text(0, process_fact(process, "host")), hosts.count)];
        double memory = strtod(process_fact(process, "node memory"), NULL);
        /* Only ranks are known to run at the same time. */
        *sum = process_is_rank(process) ? *sum + process->peak_memory
                                        : fmax(*sum, process->peak_memory);
        if (memory > 0 && *sum > 0 && !(*sum / memory <= fullest)) {
            fullest = *sum / memory;
            *node_memory = memory;
        }
    }
    index_free(&hosts);
    free(sums);
    return fullest;
}

static char *in_blocks(uint64_t count)
{
    return format_text("in %s block%s", with_commas((double)count).text, plural((double)count));
}

static void describe(const struct survey *survey, struct summary_section *section)
{
    const struct memory_use *memory = &survey->memory;
    if (!memory->resident.holder && !memory->tracks_heap) {
        section->unmeasured.what = "memory";
        return;
    }
    bool has_several = survey->run->processes.count > 1 && memory->resident.holder;
    add_figure(&section->result, "peak", "peak resident", UNIT_BYTES, memory->resident.max,
               has_several ? process_name(survey->run, memory->resident.holder) : NULL);
    if (has_several)
        add_figure(&section->result, "mean_peak", "mean of processes' peaks", UNIT_BYTES,
                   memory->resident.mean, NULL);
    double node_memory = 0, fullest = fullest_node(survey->run, &node_memory);
    if (node_memory > 0)
        add_figure(&section->result, "node_share", "of the node's memory", UNIT_FRACTION, fullest,
                   format_text("of %s%s", as_bytes(node_memory).text,
                               fullest > NEARLY_FULL ? ", which is nearly full" : ""));
    if (!memory->tracks_heap) {
        section->unmeasured = (struct unmeasured){"allocations", "PROF_TRACK_MEMORY=1"};
        return;
    }
    add_figure(&section->result, "heap_peak", "heap high-water mark", UNIT_BYTES,
               memory->high_water.max, NULL);
    FOR_EACH (row, memory->arrays.rows) {
        if (*row->name == '(' || !(array_weight(row) >= LARGE_ARRAY * memory->arrays.resident))
            continue;
        add_figure(&section->result, "largest_array", "largest array", UNIT_BYTES,
                   array_weight(row),
                   format_text("%s (%s)%s", row->name, row->place,
                               has_several ? ", summed over processes" : ""));
        break;
    }
    add_figure(&section->result, "allocated", "allocated", UNIT_BYTES, memory->total.allocated,
               in_blocks(memory->total.allocations));
    if (memory->tracks_leaks)
        add_figure(&section->result, "leaked", "never freed", UNIT_BYTES, memory->total.leaked,
                   in_blocks(memory->total.leaked_blocks));
}

static const struct summary_part memory_part = {"memory", "Memory", 50, describe};
REGISTER(summary_part, memory_part);

/* The kernel's time in a process that keeps giving pages back and faulting them in; else 0. */
static double refault_time(const struct survey *survey)
{
    const struct process *process = survey->slowest->thread->process;
    return process->peak_memory > 0 &&
                   process->page_faults * PAGE_SIZE > REFAULTS * process->peak_memory
               ? kernel_time(survey, survey->slowest)
               : 0;
}

/* The allocator's time is within that of the routines that call it. */
static double time_beside_allocator(const struct survey *survey)
{
    struct index seen = {0};
    double seconds = 0;
    FOR_EACH (path, survey->memory.paths) {
        const struct region_total *total = totals_find(&survey->totals, path->region);
        size_t count = seen.count;
        if (total && index_add(&seen, path->region, count) == count)
            seconds += total->metrics->exclusive.total / (double)survey->workers.count;
    }
    index_free(&seen);
    return seconds;
}

static void find_in_heap(const struct survey *survey, finding_list *findings)
{
    const struct memory_use *memory = &survey->memory;
    double by_faults = refault_time(survey);
    double by_calls = (double)memory->total.frees * ALLOCATION_COST / (1 - survey->starved) /
                      (double)survey->workers.count;
    by_calls = fmin(by_calls, time_beside_allocator(survey));
    const struct heap_path *most = memory->paths.items;
    if (by_calls > by_faults) {
        FOR_EACH (path, memory->paths)
            most = path->figures.allocations > most->figures.allocations ? path : most;
    }
    const struct region_total *total = most ? totals_find(&survey->totals, most->region) : NULL;
    /* Blocks that stay are the program's data, not churn. */
    bool is_reused = memory->total.allocated >
                     REFAULTS * memory->high_water.mean * fmax(1, (double)survey->mpi.ranks.count);
    if (!total || !is_reused || !is_notable(survey, by_calls + by_faults, LEAST_CHURN_SHARE, false))
        return;
    char *path = path_text(survey->run, &survey->merged, most->node);
    APPEND(
        *findings,
        (struct finding){
            CHURN_KIND, CHURN_TITLE, by_calls + by_faults,
            routine_using(survey, total->calls.holder, most->region), most->region,
            format_text(
                "%s makes %s allocations of %s on average, %s in all, though the heap "
                "never holds more than %s. The saving is estimated from %s.",
                path, with_commas((double)most->figures.allocations).text,
                figure_text(UNIT_BYTES, most->figures.allocated / (double)most->figures.allocations)
                    .text,
                as_bytes(most->figures.allocated).text, as_bytes(memory->high_water.max).text,
                by_calls > by_faults ? "their number" : "the kernel's time"),
            REUSE, .view = "memory"});
    free(path);
}

static bool find_in_samples(const struct survey *survey, finding_list *findings)
{
    const struct region_total *longest = NULL;
    double seconds = 0;
    FOR_EACH (total, survey->totals.regions) {
        const struct region *region = &survey->run->regions.items[total->region];
        if (region->kind != KIND_SAMPLE || fnmatch(ALLOCATORS, region->name, FNM_EXTMATCH))
            continue;
        seconds += total->metrics->exclusive.total / (double)survey->workers.count;
        if (!longest || total->metrics->inclusive.total > longest->metrics->inclusive.total)
            longest = total;
    }
    if (!longest || !is_notable(survey, seconds, LEAST_CHURN_SHARE, false))
        return false;
    APPEND(*findings,
           (struct finding){
               CHURN_KIND, CHURN_TITLE, seconds,
               routine_using(survey, longest->metrics->inclusive.holder, longest->region), NONE,
               format_text("Samples put %s of a thread's time in the allocator.",
                           as_duration(seconds).text),
               REUSE " PROF_TRACK_MEMORY=1 gives the counts and sizes.", .view = "tree"});
    return true;
}

static void find_in_faults(const struct survey *survey, finding_list *findings)
{
    const struct thread *thread = survey->slowest->thread;
    if (!is_notable(survey, refault_time(survey), LEAST_CHURN_SHARE, false))
        return;
    uint32_t region = hottest_region(survey, thread);
    double faults = thread->process->page_faults;
    APPEND(
        *findings,
        (struct finding){
            CHURN_KIND, CHURN_TITLE, refault_time(survey), routine_using(survey, thread, region),
            region,
            format_text("%s page faults brought in %s, though the process never held more than "
                        "%s: large blocks are freed and allocated again. The routine is a guess: "
                        "the one with the most time.",
                        with_commas(faults).text, as_bytes(faults * PAGE_SIZE).text,
                        as_bytes(thread->process->peak_memory).text),
            REUSE " PROF_TRACK_MEMORY=1 gives the call paths.", .view = "flat"});
}

static void find(const struct survey *survey, finding_list *findings)
{
    if (survey->memory.tracks_heap)
        find_in_heap(survey, findings);
    else if (!find_in_samples(survey, findings))
        find_in_faults(survey, findings);
}

static const struct finder memory_finder = {find};
REGISTER(finder, memory_finder);
