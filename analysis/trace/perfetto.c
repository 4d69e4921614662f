/* The JSON trace event format, which Perfetto and Chrome read. A message is a flow, which they draw
   as an arrow. Events are too many to build as values, so only their names go through jansson. */
#include <inttypes.h>
#include <math.h>

#include "analysis/exporters/exporter.h"
#include "analysis/json/model.h"
#include "analysis/trace/events.h"
#include "analysis/trace/left_out.h"
#include "analysis/trace/open.h"

/* What a call sent or received, which is shown with it. */
struct traffic {
    uint64_t messages, bytes_sent, bytes_received;
    uint32_t peer, tag, root;
    bool is_collective;
};

struct perfetto {
    struct trace *trace;
    FILE *out;
    char **entries; /* by region: the members that name it, made when first needed */
    const struct trace_stream *stream;
    char place[64]; /* the members that name the stream */
    struct traffic traffic;
};

/* Leaves the event open. Times are in microseconds. */
static void begin_event(const struct perfetto *to, char phase, int64_t time)
{
    char text[32], *end = text + sizeof text, *start = end;
    for (int digit = 0; digit < 4 || time; digit++, time /= 10) {
        if (digit == 3)
            *--start = '.';
        *--start = (char)('0' + time % 10);
    }
    char head[] = ",\n{\"ph\":\"?\",\"ts\":";
    head[sizeof ",\n{\"ph\":\"" - 1] = phase;
    fwrite_unlocked(head, 1, sizeof head - 1, to->out);
    fwrite_unlocked(start, 1, (size_t)(end - start), to->out);
    fputs_unlocked(to->place, to->out);
}

static void write_entry(struct perfetto *to, const struct trace_event *event)
{
    char **entry = &to->entries[event->call.region];
    if (!*entry) {
        const struct region *region = &to->trace->run->regions.items[event->call.region];
        char *name = json_quoted(region->name);
        *entry = format_text(",\"cat\":\"%s\",\"name\":%s", region_kind_name(region->kind), name);
        free(name);
    }
    begin_event(to, 'B', event->time);
    fputs_unlocked(*entry, to->out);
    fputs_unlocked(event->call.entry == ENTRY_CALLED ? "}" : ",\"args\":{\"resumed\":true}}",
                   to->out);
}

static void write_exit(struct perfetto *to, const struct trace_event *event)
{
    const struct traffic *traffic = &to->traffic;
    begin_event(to, 'E', event->time);
    if (traffic->messages || traffic->is_collective) {
        fprintf(to->out, ",\"args\":{\"bytes sent\":%" PRIu64 ",\"bytes received\":%" PRIu64,
                traffic->bytes_sent, traffic->bytes_received);
        if (traffic->messages == 1)
            fprintf(to->out, ",\"peer\":%u,\"tag\":%u", traffic->peer, traffic->tag);
        else if (traffic->messages)
            fprintf(to->out, ",\"messages\":%" PRIu64, traffic->messages);
        else if (traffic->root != NONE)
            fprintf(to->out, ",\"root\":%u", traffic->root);
        fputc_unlocked('}', to->out);
        to->traffic = (struct traffic){0};
    }
    fputc_unlocked('}', to->out);
}

static void write_message(struct perfetto *to, const struct trace_event *event)
{
    const struct trace_message *message = &event->message;
    bool is_send = event->type == TRACE_SEND;
    to->traffic.messages++;
    to->traffic.peer = message->peer;
    to->traffic.tag = message->tag;
    *(is_send ? &to->traffic.bytes_sent : &to->traffic.bytes_received) += message->bytes;
    if (!is_send && message->sender == NONE)
        return;
    begin_event(to, is_send ? 's' : 'f', event->time);
    /* Without "bp", an arrow would end at the next call, not at the one that encloses it. */
    fprintf(to->out, ",\"cat\":\"mpi\",\"name\":\"message\",\"id\":\"0x%" PRIx64 "\"%s}",
            message->id + 1, is_send ? "" : ",\"bp\":\"e\"");
}

/* Counter tracks belong to a process, so all but its first thread are named in them. */
static void write_value(const struct perfetto *to, const struct trace_event *event)
{
    const struct run *run = to->trace->run;
    if (!isfinite(event->value.amount))
        return;
    const char *name = event->type == TRACE_VALUE ? run->regions.items[event->value.name].name
                                                  : run->metrics.items[event->value.name].name;
    uint32_t thread = to->stream->number;
    char *track = json_encode(
        thread ? json_text_taken(format_text("%s (thread %u)", name, thread)) : json_text(name), 0);
    begin_event(to, 'C', event->time);
    fprintf(to->out, ",\"name\":%s,\"args\":{\"value\":%.17g}}", track, event->value.amount);
    free(track);
}

static void write_event(struct perfetto *to, const struct trace_event *event)
{
    switch (event->type) {
    case TRACE_ENTER:
        write_entry(to, event);
        break;
    case TRACE_LEAVE:
        write_exit(to, event);
        break;
    case TRACE_SEND:
    case TRACE_RECEIVE:
        write_message(to, event);
        break;
    case TRACE_COLLECTIVE:
        to->traffic = (struct traffic){.bytes_sent = event->collective.bytes_sent,
                                       .bytes_received = event->collective.bytes_received,
                                       .root = event->collective.root,
                                       .is_collective = true};
        break;
    case TRACE_VALUE:
    case TRACE_COUNTER:
        write_value(to, event);
        break;
    }
}

static void write_label(const struct perfetto *to, const char *what, size_t pid, size_t tid,
                        char *name)
{
    json_print_compact(to->out,
                       JSON_OF({"ph", json_text("M")}, {"name", json_text(what)},
                               {"pid", json_figure((double)pid)}, {"tid", json_figure((double)tid)},
                               {"args", JSON_OF({"name", json_text_taken(name)})}));
}

/* Real ids may recur on other hosts, so processes and streams are numbered, in one series. */
static void write_stream(struct perfetto *to, struct trace_stream *stream)
{
    struct trace *trace = to->trace;
    size_t index = (size_t)(stream - trace->streams.items);
    size_t pid = 1 + (size_t)(stream->owner - trace->processes.items);
    size_t tid = 1 + trace->processes.count + index;
    fputs(index ? ",\n" : "\n", to->out);
    if (!index || stream[-1].owner != stream->owner) {
        write_label(to, "process_name", pid, tid, trace_process_name(stream->owner->process));
        fputs(",\n", to->out);
    }
    write_label(to, "thread_name", pid, tid, trace_stream_name(stream));
    to->stream = stream;
    snprintf(to->place, sizeof to->place, ",\"pid\":%zu,\"tid\":%zu", pid, tid);

    struct event_reader *reader = events_open(trace, stream);
    for (struct trace_event event; !ferror_unlocked(to->out) && events_next(reader, &event);)
        write_event(to, &event);
    events_close(reader);
}

static void write_perfetto(struct run *run, FILE *out)
{
    struct trace *trace = trace_require(run);
    struct perfetto to = {trace, out, .entries = NEW_ARRAY(char *, run->regions.count)};
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
    FOR_EACH (stream, trace->streams)
        write_stream(&to, stream);
    fputs("\n],\"otherData\":", out);
    left_out_list left_out = trace_left_out(trace);
    json_t *hot = JSON_EACH(routine, left_out,
                            JSON_ADD(region_json(&run->regions.items[routine->region]),
                                     {"calls", json_figure((double)routine->calls)}));
    json_print_compact(out, JSON_OF({"command", json_text(run_fact(run, "command"))},
                                    {"notes", JSON_EACH(note, trace->notes, json_text(*note))},
                                    {"left_out", hot}));
    fputs("}\n", out);
    trace_warn_of_gaps(trace, &left_out);
    free(left_out.items);
    for (size_t i = 0; i < run->regions.count; i++)
        free(to.entries[i]);
    free(to.entries);
    trace_free(trace);
}

static const struct exporter perfetto = {"perfetto", "the trace, as JSON for ui.perfetto.dev",
                                         .write_stream = write_perfetto,
                                         .check = trace_check_recorded};
REGISTER(exporter, perfetto);
