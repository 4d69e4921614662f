#include "analysis/json/model.h"
#include "analysis/trace/findings.h"

static json_t *stream_json(const struct trace_stream *stream)
{
    return thread_json(&(struct thread){.process = stream->owner->process, stream->number});
}

static json_t *source_json(const struct trace *trace, const struct noise_source *source)
{
    return JSON_OF({"length_seconds", json_figure(source->length)},
                   {"period_seconds", json_figure(source->period)},
                   {"count", json_figure((double)source->count)},
                   {"lost_seconds", json_figure(source->lost)},
                   {"threads", JSON_EACH(stream, source->streams,
                                         stream_json(&trace->streams.items[*stream]))},
                   {"every_turns",
                    source->every_turns ? json_figure((double)source->every_turns) : json_null()},
                   {"region", run_region_json(trace->run, source->region)});
}

json_t *trace_findings_json(const struct trace_findings *findings, size_t most)
{
    const struct trace *trace = findings->trace;
    return JSON_OF({"noise", JSON_EACH(source, FIRST_OF(findings->noise.sources, most),
                                       source_json(trace, source))},
                   {"noise_examined_seconds", json_figure(findings->noise.examined)},
                   {"notes", JSON_EACH(note, trace->notes, json_text(*note))});
}
