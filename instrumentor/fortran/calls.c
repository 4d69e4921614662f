/* Call sites. A CALL statement is bracketed. A function reference is lifted out of its statement,
   into an ASSOCIATE construct, which holds a value of any type and evaluates it once. */
#include <stdlib.h>
#include <string.h>

#include "instrumentor/descriptor.h"
#include "instrumentor/fortran/intrinsics.h"
#include "instrumentor/fortran/names.h"
#include "instrumentor/fortran/regions.h"
#include "instrumentor/fortran/timers.h"

enum {
    MOST_NESTED_REFERENCES = 200
};

/* A part of a statement, and where the code around it goes. */
struct lifting {
    struct plan *plan;
    struct statement *statement;
    code *before, *after;
    bool has_stopped;
};

static bool is_wanted(const struct plan *plan, struct word name)
{
    char *callee = word_copy(name);
    bool wanted = selection_times_call(plan->selection, callee, true);
    free(callee);
    return wanted;
}

static struct site describe_call(struct plan *plan, const struct statement *statement,
                                 struct word name)
{
    const struct line *line =
        &plan->source->lines.items[statement->places[name.start - statement->text].line];
    return describe_site(plan, SITE_CALL, word_copy(name), line->path, line->number, line->number);
}

static bool is_assigned_to(const struct source *source, struct word name)
{
    for (const struct statement *at = source->statements; at; at = at->next)
        if (name_at(at->action).length == name.length &&
            !memcmp(at->action, name.start, name.length) && at->action[name.length] == '(' &&
            assignment_sign(at->action))
            return true;
    return false;
}

/* A name from an unseen module is taken for a function, unless it is used as an array. Timing an
   array element by mistake changes nothing but the profile. */
static bool is_timed_function(const struct lifting *lifting, struct word name)
{
    const char *group = word_end(name);
    if (*group != '(' || *find_outside_groups(group + 1, ":") == ':' || *skip_group(group) == '%' ||
        *skip_group(group) == '(' ||
        (name.start > lifting->statement->text && name.start[-1] == '%') ||
        !is_wanted(lifting->plan, name))
        return false;
    struct meaning meaning = look_up(lifting->statement->scope, name);
    if (meaning.kind == NAME_UNKNOWN || meaning.kind == NAME_UNDECLARED)
        return !is_simple_intrinsic(name) && !is_assigned_to(lifting->plan->source, name);
    return meaning.kind == NAME_PROCEDURE ||
           (meaning.kind == NAME_SCALAR && !is_simple_intrinsic(name));
}

static void lift(struct lifting *lifting, struct word name)
{
    struct plan *plan = lifting->plan;
    struct site site = describe_call(plan, lifting->statement, name);
    const char *end = skip_group(word_end(name));
    const char *value = format_text("prof0value%u", ++plan->values);
    append_code(lifting->before, "%sassociate (%s => %s)\n%s", open_code(plan, site), value,
                spell(lifting->statement, name.start, end), close_code(plan, site.key));
    prepend_code(lifting->after, "end associate\n");
    substitute(lifting->statement, name.start, end, value);
}

/* Stops where a reference might not be evaluated exactly once: after .AND. or .OR., which a
   compiler may cut short, and at MERGE, at an inquiry, or at an implied DO. */
static void lift_references(struct lifting *lifting, const char *at, const char *end,
                            unsigned depth)
{
    while (at < end && !lifting->has_stopped) {
        struct word name = next_name(at, end);
        for (; at < name.start; at++)
            lifting->has_stopped |= after_any(at, ".and. .or. ?") || opens_implied_loop(at);
        if (!name.length || lifting->has_stopped)
            return;
        at = skip_group(word_end(name));
        if (depth < MOST_NESTED_REFERENCES && !is_inquiry(name) && !word_is_one_of(name, "merge"))
            lift_references(lifting, word_end(name) + 1, at, depth + 1);
        if (!lifting->has_stopped && is_timed_function(lifting, name))
            lift(lifting, name);
    }
}

static void lift_from_condition(struct plan *plan, struct statement *statement)
{
    const char *condition = after_keyword(statement->body, "if( selectcase(");
    if (!condition || statement->kind == STATEMENT_DIVIDING)
        return;
    struct statement *last = statement->closing ? statement->closing : statement;
    struct lifting lifting = {plan, statement, &statement->changes.before, &last->changes.after,
                              false};
    lift_references(&lifting, condition, skip_group(condition - 1), 0);
}

static void lift_from_action(struct plan *plan, struct statement *statement)
{
    const char *text = statement->action, *at = assignment_sign(text);
    if (at && at[1] == '>')
        return;
    if (!at && (at = after(text, "call")))
        at = skip_name(at);
    else if (!at && (at = after(text, "write")))
        at = skip_group(at);
    else if (!at && (at = after(text, "print")))
        at = find_outside_groups(at, ",");
    struct lifting lifting = {plan, statement, &statement->changes.before_action,
                              &statement->changes.after_action, false};
    if (at)
        lift_references(&lifting, at, strchr(at, '\0'), 0);
}

/* call := "call" {name [group] "%"} name [group] */
static void bracket_call(struct plan *plan, struct statement *statement)
{
    const char *at = after_keyword(statement->action, "call");
    while (at && *find_outside_groups(at, "%") == '%')
        at = find_outside_groups(at, "%") + 1;
    if (!at || !is_wanted(plan, name_at(at)) || !balances_timers(statement, statement->next))
        return;
    struct site site = describe_call(plan, statement, name_at(at));
    statement->call_closing = close_code(plan, site.key);
    append_code(&statement->changes.before_action, "%s", open_code(plan, site));
    prepend_code(&statement->changes.after_action, "%s", statement->call_closing);
}

void bracket_calls(struct plan *plan)
{
    if (!plan->selection->call_patterns.count)
        return;
    bool has_associate = dialect_allows(&plan->source->dialect, 2003);
    FOR_EACH_STATEMENT (statement, plan->routine) {
        if (statement->is_sealed || !is_executable(statement))
            continue;
        if (has_associate)
            lift_from_condition(plan, statement);
        if (statement->kind != STATEMENT_ACTION)
            continue;
        if (has_associate)
            lift_from_action(plan, statement);
        bracket_call(plan, statement);
    }
}
