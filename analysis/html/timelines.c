/* The binned timeline that every run has, and the outline of a trace. */
#include <math.h>

#include "analysis/analyses/sleepers.h"
#include "analysis/html/page.h"
#include "analysis/support/text.h"
#include "analysis/trace/binned.h"
#include "analysis/trace/findings.h"
#include "analysis/trace/left_out.h"
#include "analysis/trace/outline.h"
#include "analysis/waits/waits.h"

enum {
    MOST_BINNED_ROWS = 128,
    NAMED_LEFT_OUT = 3
};

static const struct outline_limits limits = {
    .lanes = 64, .depth = 16, .spans = 120000, .arrows = 20000};

/* In thousandths, by bin and then by enum activity. */
static json_t *shares_json(const struct bin *bins, size_t count)
{
    json_t *shares = must(json_array());
    for (const struct bin *bin = bins; bin < bins + count; bin++)
        for (int activity = 0; activity < BINNED_SHARES; activity++)
            json_array_append_new(shares, json_figure(round(1000 * bin->shares[activity])));
    return shares;
}

static json_t *rows_json(struct page *page, const struct binned_timeline *binned)
{
    if (binned->rows.items[0].count > 1)
        page_note(
            page, "timeline",
            format_text("Each row is the mean of %zu neighbours.", binned->rows.items[0].count));
    return JSON_EACH(row, binned->rows,
                     JSON_OF({"first", thread_index_json(page->run, row->first)},
                             {"last", thread_index_json(page->run, row->last)},
                             {"count", json_figure((double)row->count)},
                             {"shares", shares_json(row->bins, binned->bin_count)}));
}

static json_t *binned_json(struct page *page, const struct page_scope *scope)
{
    struct binned_timeline binned =
        binned_timeline_of(page->run, scope->survey.threads, TIMELINE_BINS, MOST_BINNED_ROWS);
    json_t *json = NULL;
    /* A run that only computed would be one flat colour. */
    if (binned.rows.count &&
        (!scope->is_all || binned.all.overall.shares[ACTIVITY_COMPUTE] < 0.9995))
        json = JSON_OF({"bin_width", json_figure(binned.bin_width)},
                       {"bins", json_figure((double)binned.bin_count)},
                       {"all", shares_json(binned.all.bins, binned.bin_count)},
                       {"overall", json_figures(binned.all.overall.shares, BINNED_SHARES)},
                       {"rows", scope->is_all ? rows_json(page, &binned) : NULL});
    binned_timeline_free(&binned);
    return json;
}

static json_t *gather_binned(struct page *page)
{
    return page_by_scope(page, binned_json);
}

/* NULL for a device's stream. */
static const struct thread *thread_of(const struct run *run, const struct trace_stream *stream)
{
    const struct process *process = stream->owner->process;
    for (size_t i = 0; i < process->thread_count && !stream->is_device; i++)
        if (run->threads.items[process->first_thread + i].number == stream->number)
            return &run->threads.items[process->first_thread + i];
    return NULL;
}

static json_t *lane_json(struct page *page, const struct outline *outline, const struct lane *lane)
{
    const struct run *run = page->run;
    uint64_t key = thread_key(run, lane->stream->owner->process, lane->stream->number);
    return JSON_OF({"is_asleep", json_boolean(!lane->stream->is_device &&
                                              index_find(&page->sleepers, key) != NONE)},
                   {"process", json_text_taken(trace_process_name(lane->stream->owner->process))},
                   {"stream", json_text_taken(trace_stream_name(lane->stream))},
                   {"thread", thread_index_json(run, thread_of(run, lane->stream))},
                   {"start", JSON_COLUMN(span, lane->spans, span->start - outline->start)},
                   {"length", JSON_COLUMN(span, lane->spans, span->end - span->start)},
                   {"idle", JSON_COLUMN(span, lane->spans, span->end - span->start - span->busy)},
                   {"calls", JSON_COLUMN(span, lane->spans, span->calls)},
                   {"region", JSON_REGIONS(page, span, lane->spans, span->region)},
                   {"depth", JSON_COLUMN(span, lane->spans, span->depth)});
}

static json_t *arrows_json(const struct outline *outline)
{
    return JSON_OF({"from", JSON_COLUMN(arrow, outline->arrows, arrow->from)},
                   {"to", JSON_COLUMN(arrow, outline->arrows, arrow->to)},
                   {"sent", JSON_COLUMN(arrow, outline->arrows, arrow->sent - outline->start)},
                   {"flight", JSON_COLUMN(arrow, outline->arrows, arrow->received - arrow->sent)},
                   {"bytes", JSON_COLUMN(arrow, outline->arrows, arrow->bytes)},
                   {"tag", JSON_COLUMN(arrow, outline->arrows, arrow->tag)});
}

/* A stretch on a thread that has no lane is left out. */
static json_t *critical_path_json(struct page *page, const struct trace *trace,
                                  const struct outline *outline)
{
    const struct waits *waits = waits_of(page->run, FROM_TRACE, (struct crew){0});
    json_t *stretches = must(json_array());
    FOR_EACH (stretch, waits->stretches)
        FOR_EACH (lane, outline->lanes)
            if (waits->waiting > 0 && lane->stream == &trace->streams.items[stretch->stream])
                json_array_append_new(
                    stretches, json_figures((double[]){(double)(lane - outline->lanes.items),
                                                       (double)(stretch->start - outline->start),
                                                       (double)(stretch->end - outline->start)},
                                            3));
    return stretches;
}

static void note_gaps(struct page *page, const struct trace *trace, const struct outline *outline)
{
    int64_t resolution = 0;
    FOR_EACH (lane, outline->lanes)
        resolution = lane->resolution > resolution ? lane->resolution : resolution;
    if (outline->lanes.count < trace->streams.count)
        page_note(page, "trace",
                  format_text("%zu of %s threads are shown, evenly spread.", outline->lanes.count,
                              with_commas((double)trace->streams.count).text));
    if (resolution)
        page_note(page, "trace",
                  format_text("Neighbouring calls within %s are merged, and drawn paler. "
                              "prof export --format perfetto has every one.",
                              as_duration((double)resolution * 1e-9).text));
    if (outline->arrows.count < outline->messages)
        page_note(page, "trace",
                  format_text("A sample of %s of the %s messages is drawn.",
                              with_commas((double)outline->arrows.count).text,
                              with_commas((double)outline->messages).text));
    if (outline->deeper_calls)
        page_note(page, "trace",
                  format_text("Calls nested more than %zu deep are left out.", limits.depth));
    left_out_list untraced = trace_left_out(trace);
    if (untraced.count)
        page_note(page, "trace", trace_left_out_sentence(trace, &untraced, NAMED_LEFT_OUT));
    free(untraced.items);
    FOR_EACH (note, trace->notes)
        page_note(page, "trace", copy_text(*note));
}

/* Times are nanoseconds from the first event. */
static json_t *gather_trace(struct page *page)
{
    struct trace_findings *findings = trace_findings_new(page->run);
    if (!findings)
        return NULL;
    struct outline outline = outline_of(findings->trace, limits);
    note_gaps(page, findings->trace, &outline);
    FOR_EACH (source, findings->noise.sources)
        page_name_region(page, source->every_turns ? source->region : NONE);
    json_t *json =
        outline.end <= outline.start
            ? NULL
            : JSON_OF({"length", json_integer(outline.end - outline.start)},
                      {"lanes", JSON_EACH(lane, outline.lanes, lane_json(page, &outline, lane))},
                      {"arrows", arrows_json(&outline)},
                      {"critical_path", critical_path_json(page, findings->trace, &outline)},
                      {"findings", trace_findings_json(findings, SIZE_MAX)});
    outline_free(&outline);
    trace_findings_free(findings);
    return json;
}

static const struct page_section binned_section = {"binned", .gather = gather_binned};
static const struct page_section trace_section = {"trace", .gather = gather_trace};
REGISTER(page_section, binned_section);
REGISTER(page_section, trace_section);
