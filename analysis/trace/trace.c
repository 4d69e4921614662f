#include "analysis/trace/trace.h"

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

void trace_note_damage(struct trace *trace, struct trace_stream *stream)
{
    if (stream->is_damaged)
        return;
    stream->is_damaged = true;
    char *name = trace_stream_name(stream);
    trace_note(trace, format_text("%s is damaged: its %s is read up to the damage.",
                                  stream->owner->path, name));
    free(name);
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
    spill_free(&trace->spill);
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
