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

static json_t *site_json(const struct run *run, const struct late_site *site)
{
    return JSON_OF(
        {"call", run_region_json(run, site->call)}, {"caller", run_region_json(run, site->caller)},
        {"waits", json_figure((double)site->waits)}, {"waited_seconds", json_figure(site->waited)},
        {"longest_seconds", json_figure(site->longest)},
        {"worst_sender", site->worst_sender < 0 ? json_null() : json_integer(site->worst_sender)},
        {"worst_sender_seconds", json_figure(site->worst_sender_caused)},
        {"worst_receiver", json_integer(site->worst_receiver)});
}

static json_t *rank_json(const struct late_rank *rank)
{
    return JSON_OF({"rank", json_integer(rank->rank)},
                   {"caused_seconds", json_figure(rank->caused)});
}

static json_t *late_senders_json(const struct run *run, const struct late_senders *late,
                                 size_t most)
{
    return JSON_OF({"receives", json_figure((double)late->receives)},
                   {"unpaired", json_figure((double)late->unpaired)},
                   {"waited_seconds", json_figure(late->waited)},
                   {"thread_seconds", json_figure(late->thread_time)},
                   {"sites", JSON_EACH(site, FIRST_OF(late->sites, most), site_json(run, site))},
                   {"senders", JSON_EACH(rank, late->ranks, rank_json(rank))});
}

json_t *trace_findings_json(const struct trace_findings *findings, const struct run *run,
                            size_t most)
{
    const struct trace *trace = findings->trace;
    return JSON_OF({"noise", JSON_EACH(source, FIRST_OF(findings->noise.sources, most),
                                       source_json(trace, source))},
                   {"noise_examined_seconds", json_figure(findings->noise.examined)},
                   {"late_senders", late_senders_json(run, &findings->late_senders, most)},
                   {"notes", JSON_EACH(note, trace->notes, json_text(*note))});
}
