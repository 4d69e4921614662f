#include "analysis/memory/resident.h"

#include <math.h>

#include "analysis/readers/open.h"
#include "analysis/symbols/ranges.h"
#include "analysis/symbols/symbols.h"
#include "runtime/format/search.h"
#include "runtime/format/tracked_events.h"

/* One writable part of a module, with its touched stretches in order. */
struct segment {
    struct code_module module;
    uint64_t start, size;
    bool is_measured;
    range_list touched;
};

static void read_history(struct cursor *in, struct resident *resident)
{
    resident->mapped = (double)cursor_number(in);
    resident->stacks = (double)cursor_number(in);
    resident->own = (double)cursor_number(in);
    for (size_t count = cursor_count(in); count--;) {
        struct memory_point point = {.seconds = read_seconds(in)};
        point.resident = (double)cursor_number(in);
        point.heap = (double)cursor_number(in);
        APPEND(resident->history, point);
    }
}

static struct segment read_segment(struct cursor *in)
{
    struct segment segment = {.module.path = cursor_text(in)};
    segment.module.build_id = cursor_text(in);
    uint64_t at = segment.start = cursor_number(in);
    segment.size = cursor_number(in);
    for (;; segment.is_measured = true) {
        uint64_t gap = cursor_number(in), length = cursor_number(in);
        if (!gap && !length)
            return segment;
        APPEND(segment.touched, (struct range){at + gap, at + gap + length, 0});
        at += gap + length;
    }
}

static double touched_within(const struct segment *segment, uint64_t start, uint64_t size)
{
    const struct range *all = segment->touched.items;
    double bytes = segment->is_measured ? 0 : NAN;
    for (size_t i = COUNT_WHILE(k, segment->touched.count, all[k].end <= start);
         i < segment->touched.count && all[i].start < start + size; i++)
        bytes += fmin((double)all[i].end, (double)(start + size)) -
                 fmax((double)all[i].start, (double)start);
    return bytes;
}

static void add_variables(const struct run *run, const struct segment *segment,
                          struct resident *resident)
{
    double rest = touched_within(segment, segment->start, segment->size);
    char *lines = *APPEND(resident->texts, copy_text(find_variables(run, segment->module)));
    for (char *line; (line = strsep(&lines, "\n"));) {
        uint64_t start = strtoull(line, &line, 10), size = strtoull(line, &line, 10);
        struct static_variable variable = {.line = (uint32_t)strtoul(line, &line, 10),
                                           .size = (double)size};
        strsep(&line, "\t");
        variable.kind = strsep(&line, "\t");
        variable.name = strsep(&line, "\t");
        if (!(variable.file = line) || start - segment->start >= segment->size)
            continue;
        rest -= variable.touched = touched_within(segment, start, size);
        variable.file = variable.line ? variable.file : basename(segment->module.path);
        APPEND(resident->variables, variable);
    }
    if (rest > 0)
        APPEND(
            resident->variables,
            (struct static_variable){"static", "", basename(segment->module.path), 0, NAN, rest});
}

struct resident resident_of(const struct run *run, const struct process *process)
{
    struct resident resident = {0};
    struct cursor in = process_content(process, SECTION_RESIDENT);
    read_history(&in, &resident);
    while (cursor_left(&in)) {
        struct segment segment = read_segment(&in);
        if (!in.failed)
            add_variables(run, &segment, &resident);
        free(segment.touched.items);
    }
    return resident;
}

void resident_free(struct resident *resident)
{
    free(resident->history.items);
    free(resident->variables.items);
    text_list_free(&resident->texts);
}

/* The samples' names are saved later, and these with them, while the binaries are still at hand. */
static void name_variables(struct run *run)
{
    FOR_EACH (process, run->processes) {
        struct resident resident =
            process->rank <= 0 ? resident_of(run, process) : (struct resident){0};
        resident_free(&resident);
    }
}

static const struct model_extension static_variables = {name_variables, NULL};
REGISTER(model_extension, static_variables);
