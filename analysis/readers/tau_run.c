/* From the records of TAU's threads, in either of its formats, to a run. */
#include <math.h>
#include <strings.h>

#include "analysis/readers/tau.h"
#include "analysis/support/text.h"

#define LONGEST_CLOCK_SKEW 5.0 /* seconds */

/* The clocks of wall time, by which of them leads a profile that has several. */
static const char *const wall_clocks[] = {"TIME", "GET_TIME_OF_DAY", "P_WALL_CLOCK_TIME",
                                          "LINUX_TIMERS", "CLOCK_GET_TIME"};

size_t tau_metric_order(const char *metric)
{
    size_t order = 0;
    while (order < COUNT_OF(wall_clocks) && strcasecmp(metric, wall_clocks[order]) != 0)
        order++;
    return order + (order == COUNT_OF(wall_clocks) && !ends_with(metric, "_TIME"));
}

static bool is_time(const char *metric)
{
    return tau_metric_order(metric) <= COUNT_OF(wall_clocks);
}

int tau_compare_places(struct tau_place a, struct tau_place b)
{
    return COMPARE(tau_identity(a), tau_identity(b)) ?: COMPARE(a.thread, b.thread);
}

bool tau_is_new_process(const struct run *run, struct tau_place place)
{
    size_t count = run->processes.count;
    return !count || run->processes.items[count - 1].identity != tau_identity(place);
}

static struct process *process_for(struct run *run, const struct tau_record *record)
{
    if (!tau_is_new_process(run, record->place))
        return &run->processes.items[run->processes.count - 1];
    struct process *process =
        APPEND(run->processes, (struct process){.rank = (int)record->place.node,
                                                .is_forked = record->place.context > 0,
                                                .identity = tau_identity(record->place),
                                                .first_thread = run->threads.count});
    tau_take_facts(run, process, &record->facts);
    return process;
}

static struct thread *thread_for(struct run *run, const struct tau_labels *labels,
                                 struct process *process, uint32_t number)
{
    if (process->thread_count && run->threads.items[run->threads.count - 1].number == number)
        return &run->threads.items[run->threads.count - 1];
    struct tau_thread *source =
        run_own(run, must(calloc(1, sizeof *source + MAX_RUN_METRICS * sizeof(struct cursor))));
    source->labels = labels;
    process->thread_count++;
    return APPEND(run->threads,
                  (struct thread){.number = number, .occupants = 1, .source = source});
}

void tau_add_record(struct run *run, const struct tau_labels *labels,
                    const struct tau_record *record)
{
    uint32_t metric = run_find_metric(run, record->metric);
    if (metric == NONE)
        metric =
            run_add_metric(run, run_own(run, copy_text(record->metric)), is_time(record->metric));
    if (metric == NONE) {
        APPEND(run->damage, format_text("%s is left out: a run holds at most %d metrics.",
                                        record->source, MAX_RUN_METRICS));
        return;
    }
    struct process *process = process_for(run, record);
    struct thread *thread = thread_for(run, labels, process, record->place.thread);
    size_t size = cursor_left(&record->content);
    void *copy = memcpy(run_own(run, must(malloc(size))), record->content.next, size);
    ((struct tau_thread *)thread->source)->records[metric] = cursor_over(copy, size);
    thread->metric_mask |= 1U << metric;
    if (metric == 0 && run->metrics.items[0].is_time)
        process->wall = fmax(process->wall, record->longest / MICROSECONDS);
}

/* TAU overwrites files one by one, so a smaller run leaves a larger one's last nodes behind. */
static void check_for_two_runs(struct run *run)
{
    const struct process *first = run->processes.items;
    FOR_EACH (process, run->processes) {
        if (!process->is_forked && process->start > 0 && process->wall > 0 &&
            process->start + process->wall + LONGEST_CLOCK_SKEW < first->start) {
            APPEND(run->damage,
                   format_text("%s seems to mix two runs: node %d ended before node %d began.",
                               run->path, process_node(process), process_node(first)));
            return;
        }
    }
}

void tau_finish(struct run *run, struct tau_labels *labels, uint32_t last_node)
{
    tau_resolve_labels(run, labels);
    run->load = tau_load_thread;
    bool is_job = last_node > 0;
    FOR_EACH (region, run->regions)
        is_job |= region->kind == KIND_MPI;
    run->ranks = is_job ? (int)last_node + 1 : 0;
    FOR_EACH (process, run->processes) {
        process->rank = is_job ? process->rank : -1;
        for (size_t i = 0; i < process->thread_count; i++)
            run->threads.items[process->first_thread + i].process = process;
    }
    check_for_two_runs(run);
}
