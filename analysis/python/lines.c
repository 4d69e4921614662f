#include "analysis/python/lines.h"

#include <math.h>

#include "analysis/python/functions.h"
#include "analysis/sampling/stack.h"
#include "runtime/format/tracked_events.h"

#define MEASURES(X)                       \
    X(ALLOCATED, EVENT_HEAP_ALLOCATE)     \
    X(HELD, EVENT_HEAP_HELD)              \
    X(READ, EVENT_BYTES_READ)             \
    X(WRITTEN, EVENT_BYTES_WRITTEN)       \
    X(READ_SECONDS, EVENT_READ_SECONDS)   \
    X(WRITE_SECONDS, EVENT_WRITE_SECONDS) \
    X(OTHER_SECONDS, EVENT_OTHER_SECONDS)

enum measure {
#define X(constant, event) constant,
    MEASURES(X)
#undef X
    MEASURE_COUNT
};

struct line {
    const struct code_frame *frame;
    double sums[MEASURE_COUNT], counts[MEASURE_COUNT];
};

struct lines {
    LIST_OF(struct line) list;
    struct index by_address;
};

/* MEASURE_COUNT for any other event. */
static enum measure measure_of(const char *event_name)
{
#define X(constant, event) event,
    static const char *const names[] = {MEASURES(X)};
#undef X
    enum measure measure = 0;
    while (measure < MEASURE_COUNT && !starts_with(event_name, names[measure]))
        measure++;
    return measure;
}

static const struct site *line_of_stack(const struct sampled_run *sampled,
                                        const struct thread_samples *stacks, uint32_t stack)
{
    const struct site *last = NULL;
    for (const struct stack_frame *frame = &stacks->frames.items[stack]; frame->site != NONE;
         frame = &stacks->frames.items[frame->parent]) {
        const struct site *site = &sampled->sites.items[frame->site];
        if (!site->is_python || !site->place.frames->line)
            continue;
        if (is_users_file(site->place.frames->file))
            return site;
        last = last ? last : site;
    }
    return last;
}

static void add_thread(struct lines *lines, const struct run *run, const struct profile *profile,
                       const struct thread_samples *stacks)
{
    FOR_EACH (part, profile->stack_events) {
        enum measure measure = measure_of(run->regions.items[part->event.region].name);
        const struct site *site = line_of_stack(samples_of_run(run), stacks, part->stack);
        if (measure == MEASURE_COUNT || !site)
            continue;
        size_t count = lines->list.count;
        uint32_t at = index_add(&lines->by_address, hash_number(1, site->offset), count);
        if (at == count)
            APPEND(lines->list, (struct line){.frame = site->place.frames});
        lines->list.items[at].sums[measure] += part->event.sum;
        lines->list.items[at].counts[measure] += (double)part->event.count;
    }
}

typedef void row_adder(const struct survey *survey, const struct line *line, struct table *table,
                       const char *place);

static void fill(const struct survey *survey, struct table *table, row_adder *add_row)
{
    struct lines lines = {0};
    struct profile profile = {0};
    struct thread_samples stacks = {0};
    FOR_EACH (thread, survey->threads) {
        if (!call_stacks_load(&stacks, survey->run, *thread))
            continue;
        profile_load(&profile, survey->run, *thread);
        add_thread(&lines, survey->run, &profile, &stacks);
    }
    FOR_EACH (line, lines.list) {
        char *place = format_text("%s:%u", relative_to_run(survey->run, line->frame->file),
                                  line->frame->line);
        add_row(survey, line, table, place);
        free(place);
    }
    sort_table(table);
    thread_samples_free(&stacks);
    profile_free(&profile);
    free(lines.list.items);
    index_free(&lines.by_address);
}

static struct cell if_any(const struct line *line, enum measure measure, double value)
{
    return FIGURE(line->counts[measure] > 0 ? value : NAN);
}

static void add_memory_row(const struct survey *survey, const struct line *line,
                           struct table *table, const char *place)
{
    (void)survey;
    if (line->counts[ALLOCATED] > 0)
        ADD_ROW(table, FIGURE(line->sums[ALLOCATED]), FIGURE(line->counts[ALLOCATED]),
                FIGURE(line->sums[HELD]), TEXT(line->frame->routine), TEXT(place));
}

static void add_io_row(const struct survey *survey, const struct line *line, struct table *table,
                       const char *place)
{
    const double *sums = line->sums, *counts = line->counts;
    double calls = counts[READ_SECONDS] + counts[WRITE_SECONDS] + counts[OTHER_SECONDS];
    if (calls + counts[READ] + counts[WRITTEN] > 0)
        ADD_ROW(table,
                MARKED(sums[READ_SECONDS] + sums[WRITE_SECONDS] + sums[OTHER_SECONDS],
                       survey->io.has_estimated_times ? MARK_ESTIMATE : 0),
                if_any(line, READ, sums[READ]), if_any(line, READ, counts[READ]),
                if_any(line, WRITTEN, sums[WRITTEN]), if_any(line, WRITTEN, counts[WRITTEN]),
                TEXT(line->frame->routine), TEXT(place));
}

void add_python_memory_lines(const struct survey *survey, struct result *result)
{
    if (has_python(survey->run) && survey->memory.tracks_heap)
        fill(survey,
             ADD_TABLE(result, "python_lines", "By Python line",
                       {"allocated", "Allocated", UNIT_BYTES, IS_SUM | IS_LEADING},
                       {"allocations", "Allocations", UNIT_COUNT, IS_SUM},
                       {"held", "Held at peak", UNIT_BYTES, IS_SUM},
                       {"function", "Function", UNIT_TEXT, 0}, {"place", "Line", UNIT_TEXT, 0}),
             add_memory_row);
}

void add_python_io_lines(const struct survey *survey, struct result *result)
{
    if (has_python(survey->run))
        fill(survey,
             ADD_TABLE(result, "python_lines", "By Python line",
                       {"seconds", "Time", UNIT_SECONDS, IS_SUM | IS_LEADING},
                       {"read", "Read", UNIT_BYTES, IS_SUM}, {"reads", "Reads", UNIT_COUNT, IS_SUM},
                       {"written", "Written", UNIT_BYTES, IS_SUM},
                       {"writes", "Writes", UNIT_COUNT, IS_SUM},
                       {"function", "Function", UNIT_TEXT, 0}, {"place", "Line", UNIT_TEXT, 0}),
             add_io_row);
}
