#include "instrumentor/outline.h"

#include <stdio.h>
#include <string.h>

#include "instrumentor/descriptor.h"
#include "runtime/probe/fortran.h"

/* What one loop does with one variable. */
struct usage {
    const struct mention *change, *assignment, *binding,
        *undefined; /* the first of each, or NULL */
    bool is_mentioned, is_passed, is_changed_in_body;
    enum operation operation; /* if it does nothing else */
};

static int by_place(const void *left, const void *right)
{
    const struct mention *a = left, *b = right;
    return COMPARE(a->at, b->at) ?: COMPARE(a->kind, b->kind);
}

static bool defines(const struct mention *mention)
{
    return mention->kind >= MENTION_DEFINE;
}

static void find_definitions(struct outline *outline)
{
    SORT(outline->mentions, by_place);
    FOR_EACH (mention, outline->mentions) {
        struct outlined_variable *variable = &outline->variables.items[mention->variable];
        APPEND(variable->mentions, mention);
        variable->is_passed |= mention->kind == MENTION_PASS;
        variable->is_exposed |= mention->kind == MENTION_SHOW || mention->kind == MENTION_PASS;
    }
    LIST_OF(const struct mention *) open = {0};
    FOR_EACH (variable, outline->variables) {
        variable->is_exposed |= !variable->is_own || variable->is_aliased || !variable->is_scalar;
        open.count = 0;
        FOR_EACH (each, variable->mentions) {
            struct mention *mention = &outline->mentions.items[*each - outline->mentions.items];
            while (open.count && open.items[open.count - 1]->reach <= mention->at)
                open.count--;
            mention->defined_at = open.count ? open.items[open.count - 1]->at : 0;
            if (defines(mention))
                APPEND(open, mention);
        }
    }
    free(open.items);
}

static bool is_index(const struct outlined_loop *loop, size_t variable)
{
    FOR_EACH (counter, loop->counters)
        if (*counter == variable && loop->index != NO_VARIABLE)
            return true;
    return variable == loop->index;
}

static size_t first_from(const struct outlined_variable *variable, size_t at)
{
    return COUNT_WHILE(i, variable->mentions.count, variable->mentions.items[i]->at < at);
}

static struct usage usage_of(const struct outlined_variable *variable,
                             const struct outlined_loop *loop)
{
    struct usage usage = {0};
    for (size_t i = first_from(variable, loop->start); i < first_from(variable, loop->end); i++) {
        const struct mention *mention = variable->mentions.items[i];
        bool is_same_update = mention->kind == MENTION_UPDATE &&
                              (!usage.is_mentioned || usage.operation == mention->operation);
        usage.operation = is_same_update ? mention->operation : OPERATION_NONE;
        usage.is_mentioned = true;
        usage.is_passed |= mention->kind == MENTION_SHOW || mention->kind == MENTION_PASS;
        usage.is_changed_in_body |= mention->kind >= MENTION_CHANGE && mention->at >= loop->body &&
                                    mention->at < (loop->step ?: loop->end);
        if (mention->kind >= MENTION_PASS && !usage.change)
            usage.change = mention;
        if (mention->kind >= MENTION_CHANGE && !usage.assignment)
            usage.assignment = mention;
        if (mention->kind == MENTION_BIND && !usage.binding)
            usage.binding = mention;
        if (!defines(mention) && mention->defined_at < loop->body && !usage.undefined)
            usage.undefined = mention;
    }
    return usage;
}

/* The start of the innermost loop around both; 0 if there is none. */
static size_t start_of_loop_around(const struct outline *outline, const struct outlined_loop *loop,
                                   size_t earlier)
{
    for (const struct outlined_loop *outer = loop; outer-- > outline->loops.items;)
        if (outer->start <= earlier && outer->end >= loop->end)
            return outer->start;
    return 0;
}

/* May the value that the loop leaves be read? */
static bool is_live(const struct outline *outline, const struct outlined_variable *variable,
                    const struct outlined_loop *loop)
{
    if (variable->scope_end <= loop->end)
        return false;
    if (!variable->is_own || variable->is_aliased)
        return true;
    FOR_EACH (each, variable->mentions) {
        const struct mention *use = *each;
        if (defines(use) || (use->at >= loop->start && use->at < loop->end))
            continue;
        if (outline->may_keep_addresses && use->kind == MENTION_PASS && use->at < loop->start)
            return true;
        if (use->at >= loop->end ? use->defined_at < loop->end
                                 : use->defined_at < start_of_loop_around(outline, loop, use->at) ||
                                       (outline->has_labels && !use->defined_at))
            return true;
    }
    return false;
}

static void add_use(struct outlined_loop *loop, enum use_kind kind, enum operation operation,
                    const struct outlined_variable *variable, unsigned from, unsigned to)
{
    char *before = loop->plan;
    loop->plan = format_text("%s%c%d%s:%u:%u ", before, kind, operation, variable->name, from, to);
    free(before);
}

/* May the loop reach one of the routine's own variables other than by its name? */
static bool has_other_ways(const struct outline *outline, const struct outlined_variable *variable)
{
    return variable->is_own &&
           (variable->is_aliased || (outline->may_keep_addresses && variable->is_passed));
}

/* Adds to the plan what the source proves, and returns whether that is all. */
static bool settle(const struct outline *outline, struct outlined_loop *loop,
                   const struct outlined_variable *variable, struct usage usage, bool is_live_after)
{
    unsigned line = usage.change ? usage.change->line : 0;
    if (is_index(loop, (size_t)(variable - outline->variables.items))) {
        if (is_live_after && loop->shape == SHAPE_COUNTED)
            add_use(loop, USE_LASTPRIVATE, OPERATION_NONE, variable, loop->line, loop->line);
        return true;
    }
    if (usage.binding && (usage.undefined || is_live_after)) {
        add_use(loop, usage.undefined ? USE_FLOW : USE_SCRATCH, OPERATION_NONE, variable,
                usage.binding->line, (usage.undefined ?: usage.binding)->line);
        return false;
    }
    if (!usage.change || !variable->is_own || has_other_ways(outline, variable) ||
        variable->takes_no_clause || !(variable->is_scalar || usage.binding))
        return false;
    if (usage.operation && !variable->is_pointer)
        add_use(loop, USE_REDUCTION, usage.operation, variable, line, line);
    else if (!usage.undefined && !is_live_after)
        add_use(loop, USE_PRIVATE, OPERATION_NONE, variable, line, line);
    else
        return false;
    return true;
}

static bool is_in_scope(const struct outline *outline, const struct outlined_variable *variable,
                        const struct outlined_loop *loop)
{
    if (variable->scope_start >= loop->start || variable->scope_end < loop->end)
        return false;
    FOR_EACH (other, outline->variables)
        if (other->scope_start > variable->scope_start && other->scope_start < loop->start &&
            other->scope_end >= loop->end && !strcmp(other->name, variable->name))
            return false;
    return true;
}

static void plan_variable(struct outline *outline, struct outlined_loop *loop,
                          const struct outlined_variable *variable)
{
    size_t number = (size_t)(variable - outline->variables.items);
    struct usage usage = usage_of(variable, loop);
    bool is_hidden = !usage.is_mentioned && !is_index(loop, number);
    if (is_hidden && (outline->names_only_mentioned || !has_other_ways(outline, variable)))
        return;
    if (!is_in_scope(outline, variable, loop))
        return;
    if (variable->is_pointer && !is_hidden &&
        (!variable->is_scalar || !usage.change || is_index(loop, number)))
        APPEND(loop->names, (struct named_variable){number, NAMED_POINTEE});
    bool may_change = !variable->is_constant &&
                      (usage.change || is_index(loop, number) || has_other_ways(outline, variable));
    /* A compiler may keep memory in registers from trip to trip, unless a name leads to it. */
    if (!may_change && !variable->is_array && !variable->is_reference &&
        !(variable->is_composite && variable->is_own))
        return;
    bool is_live_after = is_live(outline, variable, loop);
    bool is_settled = settle(outline, loop, variable, usage, is_live_after);
    if (usage.binding)
        return;
    if (!is_settled && usage.assignment && variable->is_scalar)
        add_use(loop, USE_DOUBTFUL,
                variable->takes_no_clause || variable->is_pointer ? OPERATION_NONE
                                                                  : usage.operation,
                variable, usage.assignment->line, usage.assignment->line);
    APPEND(loop->names,
           (struct named_variable){
               number, (is_settled ? NAMED_SETTLED : 0) |
                           (is_index(loop, number) ? NAMED_INDEX : 0) |
                           (is_live_after ? NAMED_LIVE : 0) | (usage.is_passed ? NAMED_PASSED : 0) |
                           (is_hidden || variable->takes_no_clause ? NAMED_NO_CLAUSE : 0) |
                           (variable->is_array ? NAMED_ARRAY : 0) |
                           (variable->is_composite ? NAMED_COMPOSITE : 0)});
}

/* The index, the bound or the step. The run shows whether a part of a structure is changed. */
static bool changes_its_control(const struct outline *outline, const struct outlined_loop *loop)
{
    const struct mention *all = outline->mentions.items;
    size_t i = COUNT_WHILE(k, outline->mentions.count, all[k].at < loop->start);
    for (; i < outline->mentions.count && all[i].at < loop->body; i++) {
        const struct outlined_variable *variable = &outline->variables.items[all[i].variable];
        if ((variable->is_scalar || is_index(loop, all[i].variable)) &&
            usage_of(variable, loop).is_changed_in_body)
            return true;
    }
    return false;
}

static unsigned count_outer_loops_on_line(const struct outline *outline,
                                          const struct outlined_loop *loop)
{
    unsigned count = 0;
    for (const struct outlined_loop *outer = loop;
         outer-- > outline->loops.items && outer->line == loop->line;)
        count += outer->end >= loop->end;
    return count;
}

static void plan_loop(struct outline *outline, struct outlined_loop *loop)
{
    if (loop->index != NO_VARIABLE && changes_its_control(outline, loop)) {
        loop->index = NO_VARIABLE;
        loop->shape = loop->shape == SHAPE_EXITS ? SHAPE_EXITS : SHAPE_OPEN_ENDED;
    }
    loop->plan = format_text("%u,%u,%u,%c,%u,", loop->line, loop->last_line,
                             count_outer_loops_on_line(outline, loop), loop->shape,
                             loop->shape_line ?: loop->line);
    FOR_EACH (variable, outline->variables)
        plan_variable(outline, loop, variable);
    char *plan = format_text("%s,%s", loop->plan, absolute_path(loop->file));
    free(loop->plan);
    loop->key = site_finish_key(text_key(plan) + (uint64_t)(loop - outline->loops.items));
    loop->plan = spell_for_fortran(plan);
    free(plan);
}

void plan_watches(struct outline *outline)
{
    find_definitions(outline);
    FOR_EACH (loop, outline->loops)
        if (loop->statement)
            plan_loop(outline, loop);
    FOR_EACH (loop, outline->loops)
        FOR_EACH (named, loop->names)
            outline->variables.items[named->variable].is_exposed |=
                !(named->flags & (NAMED_SETTLED | NAMED_POINTEE));
    /* The runtime must know a settled variable only if it may see its accesses. */
    FOR_EACH (loop, outline->loops) {
        size_t kept = 0;
        FOR_EACH (named, loop->names)
            if (!(named->flags & NAMED_SETTLED) ||
                outline->variables.items[named->variable].is_exposed)
                loop->names.items[kept++] = *named;
        loop->names.count = kept;
    }
}

char *naming_text(const struct outline *outline, struct named_variable named)
{
    return format_text("%02x%s%c", named.flags, outline->variables.items[named.variable].name,
                       FORTRAN_SITE_END);
}

void outline_free(struct outline *outline)
{
    FOR_EACH (variable, outline->variables) {
        free(variable->name);
        free(variable->mentions.items);
    }
    FOR_EACH (loop, outline->loops) {
        free(loop->plan);
        free(loop->names.items);
        free(loop->counters.items);
    }
    free(outline->variables.items);
    free(outline->mentions.items);
    free(outline->loops.items);
}
