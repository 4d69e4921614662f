#include "analysis/trace/trace.h"

#include "analysis/support/progress.h"
#include "analysis/trace/clocks.h"
#include "analysis/trace/pairing.h"
#include "analysis/trace/scan.h"
#include "config.h"
#include "instrumentor/support/errors.h"

enum {
    MOST_NOTES = 8
};

void trace_note(struct trace *trace, char *sentence)
{
    if (trace->notes.count < MOST_NOTES) {
        APPEND(trace->notes, sentence);
        return;
    }
    free(sentence);
    if (trace->notes.count == MOST_NOTES)
        APPEND(trace->notes, copy_text("More of the trace is incomplete than is listed here."));
}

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

struct trace *trace_open(struct run *run)
{
    if (!HAVE_ZSTD || !was_traced(run))
        return NULL;
    struct trace *trace = NEW_ARRAY(struct trace, 1);
    trace->run = run;
    RESERVE(trace->processes, run->processes.count); /* streams point to them */
    FOR_EACH (process, run->processes)
        trace_scan_process(trace, process);
    SORT(trace->streams, by_owner_and_number);
    trace_align_clocks(trace);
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

void trace_free(struct trace *trace)
{
    if (!trace)
        return;
    FOR_EACH (process, trace->processes) {
        free(process->path);
        free(process->regions.items);
    }
    FOR_EACH (stream, trace->streams) {
        free(stream->chunks.items);
        free(stream->spilled_matches.items);
        free(stream->last_matches.items);
    }
    FOR_EACH (communicator, trace->communicators)
        free(communicator->ranks.items);
    text_list_free(&trace->notes);
    free(trace->processes.items);
    free(trace->streams.items);
    free(trace->communicators.items);
    index_free(&trace->communicator_index);
    if (trace->spill)
        fclose(trace->spill);
    free(trace);
}

char *trace_process_name(const struct process *process)
{
    return process->rank < 0    ? format_text("process %d", process->id)
           : process->is_forked ? format_text("process %d of rank %d", process->id, process->rank)
                                : format_text("rank %d", process->rank);
}

char *trace_stream_name(const struct trace_stream *stream)
{
    return stream->is_device ? format_text("device %u stream %u", stream->device, stream->number)
                             : format_text("thread %u", stream->number);
}
