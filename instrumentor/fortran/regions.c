#include "instrumentor/fortran/regions.h"

#include <stdlib.h>

#include "instrumentor/fortran/timers.h"

/* The label of a region's first statement moves out of it. */
static bool holds_target(const struct statement *first, const struct statement *last, size_t index)
{
    return index > first->index && index <= last->index;
}

const char *region_obstacle(const struct plan *plan, const struct statement *first,
                            const struct statement *last)
{
    if (plan->labels.has_assigned_goto)
        return "its procedure has an assigned GO TO";
    if (first->is_sealed)
        return "no call can be made there";
    for (const struct statement *at = first; at != last->next; at = at->next) {
        const struct label *label = at->label ? find_label(&plan->labels, at->label) : NULL;
        if (at->kind == STATEMENT_ENTRY ||
            (label && at != first &&
             (label->first_source < first->index || label->last_source > last->index)))
            return "control can enter it in the middle";
    }
    return balances_timers(first, last->next) ? NULL : "it starts or stops a manual timer";
}

static int outermost_first(const void *left, const void *right)
{
    const struct region *a = left, *b = right;
    if (a->first != b->first)
        return a->first->index < b->first->index ? -1 : 1;
    if (a->last != b->last)
        return a->last->index > b->last->index ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

void bracket_regions(struct plan *plan)
{
    if (plan->regions.count)
        qsort(plan->regions.items, plan->regions.count, sizeof(struct region), outermost_first);
    FOR_EACH (region, plan->regions) {
        region->outer = region->first->region;
        for (struct statement *at = region->first; at != region->last->next; at = at->next)
            at->region = region;
        append_code(&region->first->changes.before, "%s", region->opening);
        prepend_code(&region->last->changes.after, "%s%s", region->closing,
                     region->ending ? region->ending : "");
    }
}

/* What closes the regions that a jump leaves; NULL if it leaves none. No target means a return. */
static code closings(const struct statement *jump, const struct statement *target)
{
    code lines = NULL;
    for (const struct region *region = jump->region;
         region && !(target && holds_target(region->first, region->last, target->index));
         region = region->outer)
        append_code(&lines, "%s", region->closing);
    return lines;
}

static void close_before(struct statement *jump, const struct statement *target)
{
    code lines = closings(jump, target);
    if (lines)
        append_code(&jump->changes.before_action, "%s", lines);
    free(lines);
}

/* A statement that may or may not branch is sent by way of a detour, just after it. */
static void close_on_branches(struct plan *plan, struct statement *jump)
{
    code detours = NULL;
    for (const char *at = NULL; (at = next_branch(jump, at));) {
        const struct label *label = find_label(&plan->labels, (unsigned)strtoul(at, NULL, 10));
        if (label && at == after(jump->action, "goto")) {
            close_before(jump, label->statement);
            return;
        }
        code lines = label ? closings(jump, label->statement) : NULL;
        if (label && (lines || jump->call_closing)) {
            unsigned detour = new_label(&plan->labels);
            substitute(jump, at, skip_digits(at), format_text("%u", detour));
            append_code(&detours, "%u continue\n%s%sgo to %u\n", detour,
                        jump->call_closing ? jump->call_closing : "", lines ? lines : "",
                        label->number);
        }
        free(lines);
    }
    if (detours) {
        unsigned onward = new_label(&plan->labels);
        append_code(&jump->changes.after_action, "go to %u\n%s%u continue\n", onward, detours,
                    onward);
    }
    free(detours);
}

void close_regions_at_jumps(struct plan *plan)
{
    FOR_EACH_STATEMENT (statement, plan->routine) {
        if (!statement->region && !statement->call_closing)
            continue;
        const struct statement *construct_end = construct_left_by(statement);
        if (construct_end || is_return(statement))
            close_before(statement, construct_end);
        else
            close_on_branches(plan, statement);
    }
}
