#include "analysis/trace/open.h"

#include "analysis/sampling/samples.h"
#include "analysis/support/number_ranges.h"
#include "analysis/support/progress.h"
#include "analysis/support/text.h"
#include "analysis/trace/clocks.h"
#include "analysis/trace/pairing.h"
#include "analysis/trace/scan.h"
#include "config.h"
#include "instrumentor/support/errors.h"

static int by_owner_and_number(const void *left, const void *right)
{
    const struct trace_stream *a = left, *b = right;
    return a->owner != b->owner           ? COMPARE(a->owner, b->owner)
           : a->is_device != b->is_device ? COMPARE(a->is_device, b->is_device)
           : a->device != b->device       ? COMPARE(a->device, b->device)
                                          : COMPARE(a->number, b->number);
}

static bool was_traced(const struct run *run)
{
    FOR_EACH (process, run->processes)
        if (process_section(process, SECTION_TRACE, NULL))
            return true;
    return false;
}

static void note_what_is_missing(struct trace *trace)
{
    const struct run *run = trace->run;
    struct number_ranges ranks = {0};
    FOR_EACH (traced, trace->processes)
        if (process_is_rank(traced->process))
            add_range(&ranks, traced->process->rank, traced->process->rank);
    finish_ranges(&ranks);
    bool lacks_ranks = ranks.count && ranks.count < run->ranks;
    trace->is_partial |= lacks_ranks;
    if (lacks_ranks)
        trace_note(trace,
                   format_text("Only rank%s %s of %d %s traced.", plural((double)ranks.count),
                               ranks.text, run->ranks, ranks.count == 1 ? "was" : "were"));
}

static void note_lack_of_probes(struct trace *trace)
{
    const struct run *run = trace->run;
    bool has_probes = false;
    FOR_EACH (region, run->regions)
        has_probes |=
            region->kind == KIND_ROUTINE || region->kind == KIND_LOOP || region->kind == KIND_CALL;
    if (!has_probes && sampled_run_of(run))
        trace_note(trace,
                   copy_text("The program's own routines are not in the trace: it has no probes, "
                             "and samples are not traced. Build it with prof_cc.sh or its kin."));
}

struct trace *trace_open_unpaired(struct run *run)
{
    if (!HAVE_ZSTD || !was_traced(run))
        return NULL;
    struct trace *trace = NEW_ARRAY(struct trace, 1);
    trace->run = run;
    RESERVE(trace->processes, run->processes.count); /* streams point to them */
    FOR_EACH (process, run->processes)
        trace_scan_process(trace, process);
    SORT(trace->streams, by_owner_and_number);
    note_what_is_missing(trace);
    trace_align_clocks(trace);
    return trace;
}

struct trace *trace_open(struct run *run)
{
    struct trace *trace = trace_open_unpaired(run);
    if (!trace)
        return NULL;
    note_lack_of_probes(trace);
    trace_pair_messages(trace);
    trace->chunks_read = 0;
    progress_end();
    return trace;
}

void trace_check_recorded(const struct run *run)
{
    if (!was_traced(run))
        fail("%s has no trace; run the program with PROF_TRACE=1", run->path);
    if (!HAVE_ZSTD)
        fail("this prof was built without zstd, which traces need");
}

struct trace *trace_require(struct run *run)
{
    trace_check_recorded(run);
    struct trace *trace = must(trace_open(run));
    if (!trace->streams.count && trace->notes.count)
        fail("nothing of the trace can be read. %s", trace->notes.items[0]);
    if (!trace->streams.count)
        fail("the trace of %s is empty: with PROF_TRACE_START=0, the program must call "
             "prof_trace_begin",
             run->path);
    return trace;
}
