#include "instrumentor/c/ranges.h"

#include <stdlib.h>

#include "instrumentor/c/choice.h"
#include "instrumentor/c/device.h"
#include "instrumentor/c/lexer.h"
#include "instrumentor/c/manual_timers.h"
#include "instrumentor/c/sites.h"
#include "instrumentor/c/statements.h"

static bool is_in_range(const struct unit *unit, const struct routine *routine,
                        const struct rule *range, size_t offset)
{
    const struct source_line *line = line_at(unit, offset);
    return line->number >= range->first_line && line->number <= range->last_line &&
           !strcmp(line->file, line_at(unit, routine->body.start)->file);
}

static bool declares_anything(const struct unit *unit, const statement_list *statements,
                              size_t first, size_t after)
{
    for (size_t i = first; i < after; i = statements->items[i].after) {
        enum CXCursorKind kind =
            clang_getCursorKind(cursor_at(unit, statements->items[i].span.start));
        if (clang_isDeclaration(kind) || kind == CXCursor_DeclStmt || kind == CXCursor_TypeRef ||
            kind == CXCursor_TemplateRef)
            return true;
    }
    return false;
}

/* Wraps the statements `first` to `last` of one block. Returns NULL, or why it cannot. */
static const char *wrap(struct unit *unit, const struct routine *routine, const struct rule *range,
                        const statement_list *statements, size_t first, size_t last)
{
    const struct statement *all = statements->items, *block = &all[all[first].parent];
    struct span span = {end_of_previous_token(unit, all[first].span.start), all[last].span.end};
    if (!takes_inner_probes(unit, routine) || is_in_device_region(unit, span.start))
        return "its routine can have no probes";
    if (has_side_doors(unit, statements, first, all[last].after))
        return "a jump leads into its lines";
    if (timer_effect_of(unit, span))
        return "it overlaps a manual timer";
    /* Braces would hide the range's declarations from the code after it. */
    bool is_open =
        block->kind == STATEMENT_BLOCK && !has_side_doors(unit, statements, first, block->after);
    if (!is_open && block->kind == STATEMENT_BLOCK &&
        declares_anything(unit, statements, first, all[last].after))
        return "it has declarations, and a jump leads past them";

    struct site site = site_of_descriptor(
        unit, site_descriptor(range_kind(range), range->name, line_at(unit, span.end - 1)->file,
                              range->first_line, range->last_line, NULL));
    char *frame =
        frame_text(&site, "__prof_leave",
                   entry_text(unit, routine,
                              range->is_dynamic ? "__prof_enter_dynamic" : "__prof_enter", &site));
    edit_wrap(&unit->edits, span.start, span.end, format_text("%c%s", is_open ? ';' : '{', frame),
              is_open ? format_text("__prof_leave(&__prof_frame%u); __prof_frame%u = 0;",
                                    site.number, site.number)
                      : format_text("}"));
    free(site.arguments);
    free(frame);
    return NULL;
}

/* The range is the first statement that begins in it, and its siblings that do too. Returns false
   if the routine has no such statement. */
static bool place(struct unit *unit, const struct routine *routine, const struct rule *range)
{
    statement_list statements = parse_statement(unit, routine->body.start);
    const struct statement *all = statements.items;
    size_t first = 1;
    /* A block whose brace ends the line of its `for` or `if` is entered, not wrapped. */
    while (first < statements.count &&
           (!is_in_range(unit, routine, range, all[first].span.start) ||
            all[first].kind == STATEMENT_LABEL || all[first].kind == STATEMENT_CASE ||
            (all[first].kind == STATEMENT_BLOCK && all[all[first].parent].kind != STATEMENT_BLOCK)))
        first++;
    bool is_found = first < statements.count;
    if (is_found) {
        const struct statement *block = &all[all[first].parent];
        size_t last = first;
        while (block->kind == STATEMENT_BLOCK && all[last].after < block->after &&
               is_in_range(unit, routine, range, all[all[last].after].span.start))
            last = all[last].after;
        bool spills = all[last].after < statements.count &&
                      is_in_range(unit, routine, range, all[all[last].after].span.start);
        const char *why = spills ? "its lines are not all in one block"
                                 : wrap(unit, routine, range, &statements, first, last);
        if (why)
            selection_report_misplaced(&unit->selection, range, why);
    }
    free(statements.items);
    return is_found;
}

/* A file that has ranges. Those that have been placed are NULL. */
struct ranged_file {
    const char *path;
    LIST_OF(const struct rule *) ranges;
};
typedef LIST_OF(struct ranged_file) ranged_files;

/* NULL if it has no ranges. */
static struct ranged_file *find_or_add(ranged_files *files, const struct unit *unit,
                                       const char *path)
{
    FOR_EACH (file, *files)
        if (!strcmp(file->path, path))
            return file;
    rule_list ranges = selection_ranges(&unit->selection, path);
    if (!ranges.count)
        return NULL;
    struct ranged_file file = {.path = path};
    FOR_EACH (range, ranges)
        APPEND(file.ranges, *range);
    APPEND(*files, file);
    return &files->items[files->count - 1];
}

void probe_ranges(struct unit *unit)
{
    ranged_files files = {0};
    /* A routine comes before the lambdas within it. */
    FOR_EACH (routine, unit->routines) {
        const struct source_line *first = line_at(unit, routine->body.start);
        const struct source_line *last = line_at(unit, routine->body.end - 1);
        struct ranged_file *file = find_or_add(&files, unit, first->file);
        if (!file)
            continue;
        FOR_EACH (range, file->ranges)
            if (*range && first->number <= (*range)->last_line &&
                last->number >= (*range)->first_line && place(unit, routine, *range))
                *range = NULL;
    }
    FOR_EACH (file, files) {
        FOR_EACH (range, file->ranges)
            if (*range)
                selection_report_misplaced(&unit->selection, *range,
                                           "no statement begins on its lines");
        free(file->ranges.items);
    }
    free(files.items);
}
