/* The timers and phases that a selection file puts on ranges of lines. */
#include <stdlib.h>
#include <string.h>

#include "instrumentor/fortran/directives.h"
#include "instrumentor/fortran/regions.h"

static bool is_in_range(const struct plan *plan, const struct statement *statement,
                        const char *path, const struct rule *range)
{
    const struct line *line = line_of(plan->source, statement);
    return line->number >= range->first_line && line->number <= range->last_line &&
           statement->kind != STATEMENT_DECLARATION && !strcmp(line->path, path);
}

/* The construct that control is in, just after a statement. */
static const struct statement *construct_after(const struct statement *statement)
{
    return statement->kind == STATEMENT_OPENING   ? statement
           : statement->kind == STATEMENT_CLOSING ? statement->outer->outer
                                                  : statement->outer;
}

static bool cuts_construct(const struct statement *first, const struct statement *last)
{
    for (const struct statement *at = first; at != last->next; at = at->next)
        if ((at->kind == STATEMENT_DIVIDING || at->kind == STATEMENT_CLOSING) &&
            at->outer == first->outer)
            return true;
    return construct_after(last) != first->outer;
}

static bool overlaps_another(const struct plan *plan, size_t first, size_t last)
{
    FOR_EACH (other, plan->regions) {
        size_t from = other->first->index, to = other->last->index;
        if ((from < first && first <= to && to < last) ||
            (first < from && from <= last && last < to))
            return true;
    }
    return false;
}

/* Returns whether the routine has any statement in the range. */
static bool plan_range(struct plan *plan, const char *path, const struct rule *range)
{
    struct statement *first = NULL, *last = NULL;
    FOR_EACH_STATEMENT (statement, plan->routine) {
        if (!is_in_range(plan, statement, path, range) || (statement->is_implied && !first) ||
            (statement->is_implied && statement->outer->index < first->index) ||
            (!first && after_any(statement->text, "!omp:end !acc:end")))
            continue;
        first = first ? first : statement;
        last = is_loop_directive(statement->text) ? last : statement;
    }
    if (!last)
        return false;
    first = with_leading_directives(first);
    last = with_trailing_directive(last);
    const char *obstacle = cuts_construct(first, last) ? "it holds only a part of a construct"
                           : overlaps_another(plan, first->index, last->index)
                               ? "it overlaps another"
                               : region_obstacle(plan, first, last);
    if (obstacle) {
        selection_report_misplaced(plan->selection, range, obstacle);
        return true;
    }
    struct site site = describe_site(plan, range_kind(range), range->name, path, range->first_line,
                                     range->last_line);
    site.is_dynamic = range->is_dynamic;
    struct region region = {first, last, open_code(plan, site), close_code(plan, site.key),
                            .order = plan->regions.count};
    APPEND(plan->regions, region);
    return true;
}

void plan_ranges(struct plan *plan, bool *placed)
{
    const struct line *first = line_of(plan->source, plan->routine->heading);
    const struct line *last = line_of(plan->source, plan->routine->end);
    bool is_in_one_file = !strcmp(first->path, last->path);
    rule_list ranges = selection_ranges(plan->selection, first->path);
    FOR_EACH (range, ranges)
        if ((*range)->last_line >= first->number &&
            (!is_in_one_file || (*range)->first_line <= last->number))
            placed[*range - plan->selection->file.rules] |= plan_range(plan, first->path, *range);
}

void report_unplaced_ranges(const struct source *source, const struct selection *selection,
                            const bool *placed)
{
    if (!source->statements)
        return;
    rule_list ranges = selection_ranges(selection, line_of(source, source->statements)->path);
    FOR_EACH (range, ranges)
        if (!placed[*range - selection->file.rules])
            selection_report_misplaced(selection, *range,
                                       "no probed procedure has an executable statement there");
}
