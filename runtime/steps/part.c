/* The part: watches the first thread, and writes the series of its time-step loop. */
#include "runtime/core/part.h"
#include "runtime/format/pages.h"
#include "runtime/output/encode.h"
#include "runtime/record/settings.h"
#include "runtime/steps/candidates.h"
#include "runtime/steps/choice.h"

static const char *marker_name;

static bool start(void)
{
    bool is_on = true;
    if (!profrt_read_switch(profrt_settings.steps, &is_on))
        marker_name = profrt_settings.steps;
    return is_on;
}

static void thread_starts(struct prof_thread *thread)
{
    if (!thread->index)
        profrt_watch_for_steps(thread, marker_name);
}

static void forked(void)
{
    if (profrt_this_thread)
        thread_starts(profrt_this_thread);
}

static void put_time(const struct prof_encoding *encoding, int64_t ticks)
{
    format_put_number(encoding->out,
                      ticks > 0 ? (uint64_t)((double)ticks * encoding->nanoseconds_per_tick) : 0);
}

static void put_stretch(const struct prof_encoding *encoding, const struct stretch *stretch)
{
    struct writer *out = encoding->out;
    bool is_known = stretch->count && stretch->ticks > 0;
    format_put_number(out, is_known ? stretch->count : 0);
    if (!is_known)
        return;
    format_put_number(out, stretch->first);
    put_time(encoding, stretch->ticks);
    put_time(encoding, stretch->waiting);
    format_put_number(out, stretch->node_count);
    for (const struct node_time *each = stretch->nodes; each < stretch->nodes + stretch->node_count;
         each++)
        FORMAT_PUT_NUMBERS(
            out, each->node,
            (uint64_t)((double)each->ticks / (double)stretch->ticks * WHOLE_STRETCH + 0.5));
    profrt_put_past_samples(out, stretch->samples, stretch->sample_count);
}

static void put_trend(const struct prof_encoding *encoding, const struct step_series *series)
{
    size_t count = STEP_BINS;
    while (count && !series->bins[count - 1].count)
        count--;
    FORMAT_PUT_NUMBERS(encoding->out, series->bin_shift, count);
    for (const struct step_bin *bin = series->bins; bin < series->bins + count; bin++) {
        FORMAT_PUT_NUMBERS(encoding->out, bin->count, bin->spikes);
        put_time(encoding, bin->ticks);
        if (bin->count > 1)
            put_time(encoding, bin->longest);
        if (bin->spikes)
            put_time(encoding, bin->spike_ticks);
    }
}

static void put_series(struct prof_encoding *encoding, const struct step_series *series)
{
    struct writer *out = encoding->out;
    size_t section = format_begin_section(out, SECTION_STEPS);
    FORMAT_PUT_NUMBERS(
        out, series->owner->thread->index, profrt_encoded_region(encoding, series->owner->region),
        profrt_encoded_region(encoding, series->marker->region), series->marker->calls);
    put_trend(encoding, series);
    format_put_number(out, series->slow_count);
    for (size_t i = 0; i < series->slow_count; i++) {
        format_put_number(out, series->slowest[i].step.number);
        put_time(encoding, series->slowest[i].step.ticks);
        put_stretch(encoding, &series->slowest[i].stretch);
    }
    format_put_number(out, series->period_count);
    for (size_t i = 0; i < series->period_count; i++)
        put_stretch(encoding, &series->periods[i]);
    format_put_number(out, series->reads_input);
    format_end_section(out, section);
}

static void encode(struct prof_encoding *encoding)
{
    struct loop_body body = {0};
    const struct step_series *series = profrt_choose_series(profrt_threads, marker_name, &body);
    struct step_series *copy = series ? pages_new(sizeof *copy) : NULL;
    if (copy)
        *copy = *series;
    if (copy && copy->marker && copy->owner) {
        bool has_ended = has_run_its_course(encoding->state);
        profrt_series_complete(copy, has_ended ? body.is_in_loop : NULL, body.node_count);
        put_series(encoding, copy);
    }
    pages_free(copy, sizeof *copy);
    profrt_free_loop_body(&body);
}

static struct prof_part steps = {
    .start = start, .thread_starts = thread_starts, .forked = forked, .encode = encode};
PROFRT_BUILT_IN_PART(steps);
