/* A stretch is the computing between two probes. One that a program repeats has a usual duration,
   which a first reading of the stream learns; a second finds the times that it took longer. */
#include "analysis/trace/noise.h"

#include <math.h>

#include "analysis/analyses/activity.h"
#include "analysis/analyses/statistics.h"
#include "analysis/trace/events.h"
#include "analysis/trace/periods.h"

enum {
    SAMPLES = 63,
    FEWEST_TURNS = 16,
    MOST_PLACES = 1 << 14,
    MOST_SOURCES_OF_A_THREAD = 4,
    SHORTEST_DELAY = 10000, /* nanoseconds */
    DEVIATIONS = 8,         /* median absolute ones, by which a delay stands out */
};

struct place {
    uint64_t turns;
    double samples[SAMPLES];
    double usual, threshold;
};

struct stretch {
    uint64_t key;
    uint32_t region;
    int64_t start, end;
};

struct survey {
    struct index by_key;
    LIST_OF(struct place) places;
    delay_list delays;
    size_t class_counts[DELAY_CLASSES];
    double examined, first, last;
};

static void visit_stretches(struct trace *trace, struct trace_stream *stream, struct survey *survey,
                            void (*visit)(struct survey *, const struct stretch *))
{
    struct event_reader *reader = events_open(trace, stream);
    struct stretch stretch = {.region = NONE};
    uint64_t previous = 0;
    for (struct trace_event event; events_next(reader, &event);) {
        if (event.type != TRACE_ENTER && event.type != TRACE_LEAVE)
            continue;
        uint64_t probe = (uint64_t)event.call.region << 1 | (event.type == TRACE_LEAVE);
        stretch.key = previous << 32 ^ probe;
        stretch.end = event.time;
        if (stretch.region != NONE && is_own_work(&trace->run->regions.items[stretch.region]))
            visit(survey, &stretch);
        stretch.start = event.time;
        stretch.region =
            event.type == TRACE_ENTER ? event.call.region : events_caller(reader, &event);
        previous = probe;
    }
    events_close(reader);
}

/* Keeps an even sample of all turns. */
static void learn(struct survey *survey, const struct stretch *stretch)
{
    uint32_t at = survey->places.count < MOST_PLACES
                      ? index_add(&survey->by_key, stretch->key, survey->places.count)
                      : index_find(&survey->by_key, stretch->key);
    if (at == NONE)
        return;
    struct place *place = at == survey->places.count ? APPEND(survey->places, (struct place){0})
                                                     : &survey->places.items[at];
    uint64_t turn = place->turns++;
    uint64_t slot = turn < SAMPLES ? turn : hash_number(stretch->key, turn) % place->turns;
    if (slot < SAMPLES)
        place->samples[slot] = (double)(stretch->end - stretch->start);
}

static void settle(struct place *place)
{
    size_t count = place->turns < SAMPLES ? place->turns : SAMPLES;
    place->usual = median(place->samples, count);
    for (size_t i = 0; i < count; i++)
        place->samples[i] = fabs(place->samples[i] - place->usual);
    place->threshold = place->turns < FEWEST_TURNS
                           ? INFINITY
                           : fmax(SHORTEST_DELAY, DEVIATIONS * median(place->samples, count));
    place->turns = 0;
}

static void find_delay(struct survey *survey, const struct stretch *stretch)
{
    uint32_t at = index_find(&survey->by_key, stretch->key);
    struct place *place = at == NONE ? NULL : &survey->places.items[at];
    if (!place || isinf(place->threshold))
        return;
    double duration = (double)(stretch->end - stretch->start), length = duration - place->usual;
    survey->first = survey->examined > 0 ? survey->first : (double)stretch->start;
    survey->last = (double)stretch->end;
    survey->examined += duration;
    place->turns++;
    if (length <= place->threshold)
        return;
    unsigned length_class = delay_class(length);
    if (survey->class_counts[length_class]++ < MOST_DELAYS_OF_A_CLASS)
        APPEND(survey->delays,
               (struct delay){(double)stretch->start, place->usual, length, length_class,
                              stretch->region, at, place->turns, false});
}

static bool are_close(double a, double b, double factor)
{
    return a < b * factor && b < a * factor;
}

static void add_recurrence(struct noise *noise, const struct recurrence *found, uint32_t stream)
{
    double length = found->length / 1e9, period = found->period / 1e9;
    struct noise_source *same = NULL;
    FOR_EACH (source, noise->sources)
        if (!same && are_close(source->length, length, 1.5) &&
            are_close(source->period, period, 1.1))
            same = source;
    if (!same)
        same = APPEND(noise->sources, (struct noise_source){.every_turns = found->every_turns,
                                                            .region = found->region});
    same->count += found->count;
    double weight = (double)found->count / (double)same->count;
    same->length += (length - same->length) * weight;
    same->period += (period - same->period) * weight;
    same->lost += found->total / 1e9;
    if (!found->every_turns || found->every_turns != same->every_turns) {
        same->every_turns = 0;
        same->region = NONE;
    }
    if (!same->streams.count || same->streams.items[same->streams.count - 1] != stream)
        APPEND(same->streams, stream);
}

static void examine(struct noise *noise, struct trace *trace, struct trace_stream *stream)
{
    struct survey survey = {0};
    visit_stretches(trace, stream, &survey, learn);
    FOR_EACH (place, survey.places)
        settle(place);
    visit_stretches(trace, stream, &survey, find_delay);
    noise->examined += survey.examined / 1e9;
    struct recurrence found;
    for (int i = 0; i < MOST_SOURCES_OF_A_THREAD &&
                    take_recurrence(&survey.delays, survey.last - survey.first, &found);
         i++)
        add_recurrence(noise, &found, (uint32_t)(stream - trace->streams.items));
    index_free(&survey.by_key);
    free(survey.places.items);
    free(survey.delays.items);
}

static int by_loss(const void *a, const void *b)
{
    return COMPARE(((const struct noise_source *)b)->lost, ((const struct noise_source *)a)->lost);
}

struct noise noise_find(struct trace *trace)
{
    struct noise noise = {0};
    FOR_EACH (stream, trace->streams)
        if (!stream->is_device)
            examine(&noise, trace, stream);
    SORT(noise.sources, by_loss);
    return noise;
}

void noise_free(struct noise *noise)
{
    FOR_EACH (source, noise->sources)
        free(source->streams.items);
    free(noise->sources.items);
}
