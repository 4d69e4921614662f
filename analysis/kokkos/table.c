/* pprof --kokkos: kernels, copies, fences and Views. */
#include <math.h>

#include "analysis/model/labels.h"
#include "analysis/tables/analysis.h"
#include "runtime/format/kokkos_names.h"

struct events {
    const struct totals *totals;
    struct index by_name;
};

/* Of the event whose name is the two texts together; NULL if there is none. */
static const struct event *event_named(const struct events *events, const char *start,
                                       const char *end)
{
    char *name = format_text("%s%s", start, end);
    uint32_t at = index_find(&events->by_name, hash_text(1, name));
    free(name);
    return at == NONE ? NULL : &events->totals->events.items[at];
}

static struct table *add_calls_table(struct result *result, const char *key, const char *title,
                                     const char *heading)
{
    return ADD_TABLE(result, key, title, {"time", "Time", UNIT_SECONDS, IS_SUM | IS_LEADING},
                     {"longest", "Longest thread", UNIT_SECONDS, 0},
                     {"calls", "Calls", UNIT_COUNT, IS_SUM}, {"each", "Per call", UNIT_SECONDS, 0},
                     {"region", heading, UNIT_REGION, 0});
}

/* A team's other threads have time in a kernel, but no calls of it. */
static void add_timers(const struct survey *survey, const struct events *events,
                       struct result *result)
{
    struct table *kernels = add_calls_table(result, "kernels", "Kernels", "Label");
    struct table *copies = ADD_TABLE(
        result, "copies", "Deep copies", {"time", "Time", UNIT_SECONDS, IS_SUM | IS_LEADING},
        {"calls", "Calls", UNIT_COUNT, IS_SUM}, {"bytes", "Bytes", UNIT_BYTES, IS_SUM},
        {"rate", "Rate", UNIT_BYTES_PER_SECOND, 0}, {"region", "Copy", UNIT_REGION, 0});
    struct table *fences = add_calls_table(result, "fences", "Fences", "Fence");
    FOR_EACH (total, survey->totals.regions) {
        struct region region = unlabelled_region(survey->run, total->region);
        if (region.kind != KIND_KOKKOS)
            continue;
        const struct spread *time = &total->metrics->inclusive;
        double each = total->calls.max > 0 ? time->max / total->calls.max : NAN;
        const struct event *bytes = event_named(events, region.name, KOKKOS_COPIED);
        if (starts_with(region.name, KOKKOS_COPY))
            ADD_ROW(copies, FIGURE(time->total), FIGURE(total->calls.total),
                    FIGURE(bytes ? bytes->sum : NAN),
                    FIGURE(bytes ? event_mean(bytes) / each : NAN), FIGURE(total->region));
        else
            ADD_ROW(starts_with(region.name, KOKKOS_FENCE) ? fences : kernels, FIGURE(time->total),
                    FIGURE(time->max), FIGURE(total->calls.total), FIGURE(each),
                    FIGURE(total->region));
    }
    sort_table(kernels);
    sort_table(copies);
    sort_table(fences);
}

static void add_memory(const struct survey *survey, const struct events *events,
                       struct result *result)
{
    struct table *spaces = ADD_TABLE(
        result, "spaces", "Memory spaces", {"held", "Most held", UNIT_BYTES, IS_LEADING},
        {"allocations", "Allocations", UNIT_COUNT, IS_SUM}, {"space", "Space", UNIT_TEXT, 0});
    struct table *views = ADD_TABLE(
        result, "views", "Views", {"held", "Most held", UNIT_BYTES, IS_LEADING},
        {"allocations", "Allocations", UNIT_COUNT, IS_SUM},
        {"allocated", "Allocated", UNIT_BYTES, IS_SUM}, {"view", "Space and label", UNIT_TEXT, 0});
    views->note = "Most held is at one moment in one process, by all the Views of that label.";
    FOR_EACH (held, survey->totals.events) {
        const char *owner = after(survey->run->regions.items[held->region].name, KOKKOS_HELD);
        const struct event *allocated = owner ? event_named(events, KOKKOS_ALLOCATED, owner) : NULL;
        if (allocated)
            ADD_ROW(views, FIGURE(held->max), FIGURE(allocated->count), FIGURE(allocated->sum),
                    TEXT(owner));
        else if (owner)
            ADD_ROW(spaces, FIGURE(held->max), FIGURE(held->count), TEXT(owner));
    }
    sort_table(spaces);
    sort_table(views);
}

static void answer(const struct question *question, struct result *result)
{
    const struct survey *survey = question->survey;
    bool has_any = false;
    FOR_EACH (region, survey->run->regions)
        has_any |= region->kind == KIND_KOKKOS;
    if (!has_any) {
        result->lead = copy_text("No Kokkos kernel was recorded.");
        return;
    }
    struct events events = {.totals = &survey->totals};
    FOR_EACH (event, survey->totals.events)
        index_add(&events.by_name, hash_text(1, survey->run->regions.items[event->region].name),
                  (size_t)(event - survey->totals.events.items));
    add_timers(survey, &events, result);
    add_memory(survey, &events, result);
    index_free(&events.by_name);
}

static const struct analysis kokkos = {"kokkos", "Kokkos's kernels, copies, fences and Views",
                                       answer, .needs = SURVEY_TOTALS};
REGISTER(analysis, kokkos);
