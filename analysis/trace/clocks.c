/* The common clock is rank 0's CLOCK_MONOTONIC. A process on the same machine has read that very
   clock. Any other rank has measured it at MPI_Init and MPI_Finalize, which gives offset and drift.
   What is left is placed by the time of day. */
#include "analysis/trace/clocks.h"

#include <math.h>

/* Further apart than this, two clocks of one host name are not the same clock. */
#define SAME_CLOCK 100e6
/* No crystal drifts more; a greater rate means that a measurement was disturbed. */
#define MOST_DRIFT 1e-3

static bool on_one_host(const struct process *a, const struct process *b)
{
    return !strcmp(process_fact(a, "host"), process_fact(b, "host"));
}

static int64_t bounded(double nanoseconds)
{
    return (int64_t)fmax(-0x1p60, fmin(nanoseconds, 0x1p60));
}

static void place_rank(struct trace_process *traced, const struct process *first_rank)
{
    struct trace_clock *clock = &traced->clock;
    double rate = clock->nanoseconds_per_tick;
    if (clock->alignment_count == 2) {
        double measured = (double)(clock->alignments[1].first_rank_nanoseconds -
                                   clock->alignments[0].first_rank_nanoseconds) /
                          (double)(clock->alignments[1].ticks - clock->alignments[0].ticks);
        rate = fabs(measured / rate - 1) < MOST_DRIFT ? measured : rate;
    }
    clock->origin = clock->alignments[0].first_rank_nanoseconds -
                    bounded((double)clock->alignments[0].ticks * rate);
    if (first_rank && on_one_host(traced->process, first_rank) &&
        fabs((double)(clock->origin - clock->start_monotonic)) < SAME_CLOCK)
        clock->origin = clock->start_monotonic;
    else
        clock->nanoseconds_per_tick = rate;
}

static void place_beside(struct trace_process *traced, const struct trace_process *reference)
{
    int64_t later = traced->clock.start_monotonic - reference->clock.start_monotonic;
    int64_t later_by_day = traced->clock.start_unix - reference->clock.start_unix;
    if (!on_one_host(traced->process, reference->process) ||
        fabs((double)later - (double)later_by_day) > SAME_CLOCK)
        later = later_by_day;
    traced->clock.origin = reference->clock.origin + later;
}

void trace_align_clocks(struct trace *trace)
{
    if (!trace->processes.count)
        return;
    const struct process *first_rank = NULL;
    FOR_EACH (process, trace->run->processes)
        if (!first_rank && process->rank == 0)
            first_rank = process;
    const struct trace_process *reference = NULL;
    FOR_EACH (traced, trace->processes) {
        if (traced->clock.alignment_count) {
            place_rank(traced, first_rank);
            reference = reference ? reference : traced;
        }
    }
    reference = reference ? reference : trace->processes.items;
    const struct trace_process *earliest = reference;
    FOR_EACH (traced, trace->processes) {
        if (!traced->clock.alignment_count && traced != reference)
            place_beside(traced, reference);
        if (traced->clock.origin < earliest->clock.origin)
            earliest = traced;
    }
    int64_t start = earliest->clock.origin;
    trace->start_unix = earliest->clock.start_unix;
    FOR_EACH (traced, trace->processes)
        traced->clock.origin = bounded((double)((uint64_t)traced->clock.origin - (uint64_t)start));
}
