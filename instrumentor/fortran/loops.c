/* A timed loop counts its trips in a plain local variable, which does not hinder vectorisation. */
#include <stdlib.h>
#include <string.h>

#include "instrumentor/descriptor.h"
#include "instrumentor/fortran/constructs.h"
#include "instrumentor/fortran/directives.h"
#include "instrumentor/fortran/loop_forms.h"
#include "instrumentor/fortran/loop_notes.h"
#include "instrumentor/fortran/names.h"
#include "instrumentor/fortran/regions.h"

#define UNKNOWN_TRIPS "-1_8"

/* Can the expression be evaluated once more, with no effect? */
static bool calls_nothing(struct scope *routine, const char *at, const char *end)
{
    for (struct word name; (name = next_name(at, end)).length; at = word_end(name))
        if (*word_end(name) == '(' && look_up(routine, name).kind != NAME_ARRAY &&
            (look_up_body(routine, name) ||
             !word_is_one_of(name, "size lbound ubound len min max min0 max0 mod abs int")))
            return false;
    return true;
}

/* The expression is negative for some loops that make no trips. */
static const char *trips_of_index(const struct statement *loop, const struct loop_index *index)
{
    const char *stride = index->step ? spell(loop, index->step, index->end) : "1";
    return format_text("(0_8 + (%s) - (%s) + (%s)) / (%s)",
                       spell(loop, index->last, index->step ? index->step - 1 : index->end),
                       spell(loop, index->first, index->last - 1), stride, stride);
}

static bool has_usable_bounds(const struct statement *loop)
{
    struct loop_index index = {0};
    while (next_loop_index(loop, &index))
        if (!calls_nothing(loop->scope, index.first, index.end))
            return false;
    return index.name.length;
}

static void count_from_bounds(struct region *region, const struct statement *loop,
                              const char *counter)
{
    append_code(&region->opening, "%s = 1\n", counter);
    for (struct loop_index index = {0}; next_loop_index(loop, &index);)
        append_code(&region->opening, "%s = %s * (%s)\nif (%s < 0) %s = 0\n", counter, counter,
                    trips_of_index(loop, &index), counter, counter);
}

/* The trips of an array assignment are its elements, taken afterwards since it may allocate them.
   The BLOCK gets past any SIZE of the program's own. */
static code close_assignment(struct plan *plan, const struct statement *assignment, uint64_t key)
{
    const char *target = assignment->body, *end = end_of_array_target(assignment);
    const char *subscripts =
        end && end[-1] == ')' ? memchr(target, '(', (size_t)(end - target)) : end;
    if (!end || !allows_blocks(&plan->source->dialect) ||
        !calls_nothing(assignment->scope, subscripts, end) ||
        memmem(target, (size_t)(end - target), "size", strlen("size")))
        return close_loop_code(plan, key, UNKNOWN_TRIPS);
    const char *trips = format_text("size(%s, kind=8)", spell(assignment, target, end));
    return format_text("block\nintrinsic size\n%send block\n", close_loop_code(plan, key, trips));
}

enum counting {
    COUNT_IN_BODY,
    COUNT_FROM_BOUNDS, /* one thread starts the whole loop, and others may run its body */
    COUNT_NOTHING,
};

static enum counting how_to_count(const struct statement *first, const struct statement *loop)
{
    enum counting counting = !loop->is_loop || after(loop_control(loop), "concurrent(")
                                 ? COUNT_FROM_BOUNDS
                                 : COUNT_IN_BODY;
    if (counting == COUNT_FROM_BOUNDS && first != loop)
        return COUNT_NOTHING;
    for (const struct statement *at = first; at != loop; at = at->next) {
        if (after(at->text, "!omp:do"))
            counting = strstr(at->text, "simd") || strstr(at->text, "inscan") ||
                               strstr(at->text, "collapse(") || strstr(at->text, "ordered(") ||
                               strstr(at->text, "order(")
                           ? COUNT_NOTHING
                           : COUNT_IN_BODY;
        else if (after(at->text, "!omp:loop"))
            counting = COUNT_NOTHING;
        else if (!after(at->text, "!dir:") || after(at->text, "!dir:kernel"))
            counting = COUNT_FROM_BOUNDS;
    }
    return counting;
}

/* Inside a parallel region, a BLOCK gives each thread its own counter. gfortran would make a
   variable of an implicit type local to the BLOCK too, if it first appeared there. */
static const char *declare_counter(struct plan *plan, struct region *region)
{
    if (!region->first->is_shared)
        return new_variable(plan, "integer(8)");
    if (!allows_blocks(&plan->source->dialect) || !plan->routine->has_implicit_none)
        return NULL;
    const char *counter = format_text("prof0trips%zu", plan->regions.count);
    append_code(&region->opening, "block\ninteger(8) :: %s\n", counter);
    append_code(&region->ending, "end block\n");
    return counter;
}

static void plan_loop(struct plan *plan, struct statement *loop)
{
    struct region region = {with_leading_directives(loop), last_of_loop(loop),
                            .order = plan->regions.count};
    if (region.first != loop)
        region.last = with_trailing_directive(region.last);
    const struct line *line = line_of(plan->source, loop);
    const char *obstacle = region_obstacle(plan, region.first, region.last);
    if (obstacle && loop->is_loop)
        report_untimed(line->path, line->number, "this loop", obstacle);
    if (obstacle)
        return;
    note_loop_nest(plan, loop);
    struct site site = describe_site(
        plan, SITE_LOOP, loop_name(plan->routine->name, line->number), line->path, line->number,
        plan->source->lines.items[last_of_loop(loop)->last_line].number);
    region.opening = open_code(plan, site);

    enum counting counting = how_to_count(region.first, loop);
    bool counts =
        counting == COUNT_FROM_BOUNDS ? has_usable_bounds(loop) : counting == COUNT_IN_BODY;
    const char *counter = counts ? declare_counter(plan, &region) : NULL;
    if (counter && counting == COUNT_IN_BODY) {
        append_code(&region.opening, "%s = 0\n", counter);
        append_code(&loop->changes.after, "%s = %s + 1\n", counter, counter);
    } else if (counter) {
        count_from_bounds(&region, loop, counter);
    }
    /* A copy is passed, since a counter whose address is taken changes how the loop is compiled. */
    region.closing = counter ? close_loop_code(plan, site.key, format_text("(%s)", counter))
                             : close_assignment(plan, loop, site.key);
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
    unsigned depth = 0;
    FOR_EACH_STATEMENT (statement, plan->routine) {
        if (statement->kind == STATEMENT_CLOSING)
            depth -= statement->outer->is_loop;
        else if (statement->is_loop ? ++depth <= most_depth && !is_bound_to_outer_loop(statement)
                                    : !depth && most_depth && is_array_loop(statement))
            plan_loop(plan, statement);
    }
}
