#include "instrumentor/fortran/jumps.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define TRANSFERS                                                                  \
    "read( write( open( close( inquire( rewind( backspace( endfile( flush( wait( " \
    "decode( encode("

enum {
    LABEL_LIMIT = 100000
};

static int by_number(const void *left, const void *right)
{
    unsigned a = ((const struct label *)left)->number, b = ((const struct label *)right)->number;
    return COMPARE(a, b);
}

struct label *find_label(const struct labels *labels, unsigned number)
{
    return labels->sorted.count ? bsearch(&(struct label){.number = number}, labels->sorted.items,
                                          labels->sorted.count, sizeof(struct label), by_number)
                                : NULL;
}

unsigned new_label(struct labels *labels)
{
    do {
        if (!--labels->last_new)
            fail("a procedure has no label left for a probe");
    } while (find_label(labels, labels->last_new));
    return labels->last_new;
}

/* The start of the list that may hold labels, and what marks an item of it as one. */
static const char *branch_list(const char *action, const char **marks)
{
    const char *rest;
    *marks = NULL;
    if ((rest = after_keyword(action, "goto")))
        return rest + (*rest == '(');
    if ((rest = after_keyword(action, "if(")))
        return skip_group(rest - 1);
    if ((rest = after_keyword(action, "call"))) {
        *marks = "* &";
        while (*(rest = skip_name(rest)) && *skip_group(rest))
            rest = skip_group(rest) + 1;
        return *rest == '(' ? rest + 1 : NULL;
    }
    *marks = "err= end= eor=";
    return after_keyword(action, TRANSFERS);
}

const char *next_branch(const struct statement *statement, const char *previous)
{
    const char *marks, *at = branch_list(statement->action, &marks);
    if (!at || statement->kind != STATEMENT_ACTION)
        return NULL;
    for (at = previous ? previous : at;; previous = NULL, at++) {
        const char *label = marks ? after_any(at, marks) : at;
        if (!previous && label && isdigit((unsigned char)*label))
            return label;
        if (*(at = find_outside_groups(at, ",")) != ',')
            return NULL;
    }
}

static void note_branches(struct labels *labels, const struct statement *statement)
{
    const char *variable = after_keyword(statement->action, "goto");
    labels->has_assigned_goto |= variable && name_at(variable).length;
    const char *assigned = after_keyword(statement->action, "assign");
    struct label *kept =
        assigned ? find_label(labels, (unsigned)strtoul(assigned, NULL, 10)) : NULL;
    if (kept)
        kept->statement->is_target = true;
    for (const char *at = NULL; (at = next_branch(statement, at));) {
        struct label *label = find_label(labels, (unsigned)strtoul(at, NULL, 10));
        if (label)
            label->statement->is_target = true;
        if (label && statement->index < label->first_source)
            label->first_source = statement->index;
        if (label && statement->index > label->last_source)
            label->last_source = statement->index;
    }
}

struct labels find_labels(struct scope *routine)
{
    struct labels labels = {.last_new = LABEL_LIMIT};
    for (struct statement *at = routine->heading; at != routine->end->next; at = at->next)
        if (at->label && at->scope == routine)
            APPEND(labels.sorted, (struct label){at->label, at, at->index, at->index});
    if (labels.sorted.count)
        qsort(labels.sorted.items, labels.sorted.count, sizeof(struct label), by_number);
    FOR_EACH_STATEMENT (statement, routine)
        note_branches(&labels, statement);
    return labels;
}

struct statement *construct_left_by(const struct statement *statement)
{
    const char *name = after_keyword(statement->action, "exit cycle");
    if (!name || statement->kind != STATEMENT_ACTION)
        return NULL;
    for (struct statement *construct = statement->outer; construct; construct = construct->outer) {
        const char *rest = after(construct->text, name);
        if (*name ? rest && *rest == ':' : construct->is_loop)
            return construct->closing;
    }
    return NULL;
}

bool is_return(const struct statement *statement)
{
    return statement->kind == STATEMENT_ACTION && after_keyword(statement->action, "return");
}

bool jumps_backward(struct scope *routine)
{
    struct labels labels = find_labels(routine);
    bool found = labels.has_assigned_goto;
    FOR_EACH (label, labels.sorted)
        found |= label->last_source > label->statement->index;
    free(labels.sorted.items);
    return found;
}

bool leaves_loop(const struct labels *labels, const struct statement *loop,
                 const struct statement *jump)
{
    const struct statement *end = construct_left_by(jump);
    if (end)
        return end->index > loop->closing->index ||
               (end == loop->closing && after(jump->action, "exit"));
    for (const char *at = NULL; (at = next_branch(jump, at));) {
        const struct label *label = find_label(labels, (unsigned)strtoul(at, NULL, 10));
        if (label && (label->statement->index <= loop->index ||
                      label->statement->index > loop->closing->index))
            return true;
    }
    return is_return(jump);
}
