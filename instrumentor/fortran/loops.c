/* A timed loop counts its trips in a plain local variable, which does not hinder vectorisation. */
#include <stdlib.h>
#include <string.h>

#include "instrumentor/descriptor.h"
#include "instrumentor/fortran/constructs.h"
#include "instrumentor/fortran/directives.h"
#include "instrumentor/fortran/names.h"
#include "instrumentor/fortran/regions.h"

#define UNKNOWN_TRIPS "-1_8"

/* Can the expression be evaluated once more, with no effect? */
static bool calls_nothing(struct scope *routine, const char *at)
{
    for (struct word name; (name = next_name(at, strchr(at, '\0'))).length; at = word_end(name))
        if (*word_end(name) == '(' && look_up(routine, name).kind != NAME_ARRAY &&
            (look_up_body(routine, name) ||
             !word_is_one_of(name, "size lbound ubound len min max min0 max0 mod abs int")))
            return false;
    return true;
}

/* control := name "=" first "," last ["," step]. A negative count means no trips; the statement
   that is returned makes it 0. NULL if the bounds cannot be used. */
static code count_from_bounds(const struct statement *loop, const char *counter)
{
    const char *first = after(skip_name(loop_control(loop)), "=");
    if (!first || !calls_nothing(loop->scope, first))
        return NULL;
    const char *first_end = find_outside_groups(first, ","), *last = after(first_end, ",");
    if (!last)
        return NULL;
    const char *last_end = find_outside_groups(last, ","), *step = after(last_end, ",");
    const char *stride = step ? spell(loop, step, strchr(step, '\0')) : "1";
    return format_text("%s = (0_8 + (%s) - (%s) + (%s)) / (%s)\nif (%s < 0) %s = 0\n", counter,
                       spell(loop, last, last_end), spell(loop, first, first_end), stride, stride,
                       counter, counter);
}

enum counting {
    COUNT_IN_BODY,
    COUNT_FROM_BOUNDS, /* one thread starts the whole loop, and others may run its body */
    COUNT_NOTHING,
};

static enum counting how_to_count(const struct statement *first, const struct statement *loop)
{
    enum counting counting =
        after(loop_control(loop), "concurrent(") ? COUNT_NOTHING : COUNT_IN_BODY;
    for (const struct statement *at = first; at != loop; at = at->next) {
        if (after(at->text, "!omp:do"))
            counting = strstr(at->text, "simd") || strstr(at->text, "collapse(") ||
                               strstr(at->text, "ordered(") || strstr(at->text, "order(")
                           ? COUNT_NOTHING
                           : COUNT_IN_BODY;
        else if (after(at->text, "!omp:loop"))
            counting = COUNT_NOTHING;
        else if (!after(at->text, "!dir:") || after(at->text, "!dir:kernel"))
            counting = COUNT_FROM_BOUNDS;
    }
    return counting;
}

static bool has_openmp_directive(struct scope *routine)
{
    FOR_EACH_STATEMENT (statement, routine)
        if (after(statement->text, "!omp:"))
            return true;
    return false;
}

/* Where threads might share a local variable, a BLOCK gives each its own counter. */
static void plan_loop(struct plan *plan, struct statement *loop, bool shares_locals)
{
    struct region region = {with_leading_directives(loop), loop->closing,
                            .order = plan->regions.count};
    if (region.first != loop)
        region.last = with_trailing_directive(region.last);
    if (region_obstacle(plan, region.first, region.last))
        return;
    const struct line *line = line_of(plan->source, loop);
    struct site site =
        describe_site(plan, SITE_LOOP, loop_name(plan->routine->name, line->number), line->path,
                      line->number, plan->source->lines.items[loop->closing->last_line].number);
    region.opening = open_code(plan, site);

    enum counting counting = shares_locals && !dialect_allows(&plan->source->dialect, 2008)
                                 ? COUNT_NOTHING
                                 : how_to_count(region.first, loop);
    const char *counter =
        format_text(COUNTER_FORMAT, shares_locals ? (unsigned)loop->index : plan->counters + 1);
    code start = counting == COUNT_IN_BODY       ? format_text("%s = 0\n", counter)
                 : counting == COUNT_FROM_BOUNDS ? count_from_bounds(loop, counter)
                                                 : NULL;
    if (start && shares_locals) {
        append_code(&region.opening, "block\ninteger(8) :: %s\n", counter);
        append_code(&region.ending, "end block\n");
    }
    if (start) {
        append_code(&region.opening, "%s", start);
        plan->counters += !shares_locals;
    }
    if (counting == COUNT_IN_BODY)
        append_code(&loop->changes.after, "%s = %s + 1\n", counter, counter);
    region.closing = close_loop_code(plan, site.key, start ? counter : UNKNOWN_TRIPS);
    APPEND(plan->regions, region);
}

/* A directive may govern the loops that are tightly nested in its own. */
static bool is_bound_to_outer_loop(struct statement *loop)
{
    struct statement *top = loop;
    while (top->previous == top->outer && top->outer && top->outer->is_loop)
        top = top->outer;
    for (struct statement *at = with_leading_directives(top); top != loop && at != top;
         at = at->next)
        if (strstr(at->text, "collapse(") || strstr(at->text, "ordered(") ||
            strstr(at->text, "tile"))
            return true;
    return false;
}

void plan_loops(struct plan *plan, unsigned most_depth)
{
    if (!most_depth)
        return;
    bool shares_locals = plan->routine->saves_locals || has_openmp_directive(plan->routine);
    unsigned depth = 0;
    FOR_EACH_STATEMENT (statement, plan->routine) {
        if (statement->kind == STATEMENT_CLOSING)
            depth -= statement->outer->is_loop;
        else if (statement->is_loop && ++depth <= most_depth && !is_bound_to_outer_loop(statement))
            plan_loop(plan, statement, shares_locals);
    }
}
