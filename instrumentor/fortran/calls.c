/* Call sites. A CALL statement is bracketed. A function reference is lifted out of its statement
   into a variable, if its type is known; else the assignment or condition that holds it is
   bracketed. ASSOCIATE would need no type, but compilers get too many cases of it wrong. */
#include <ctype.h>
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

/* An expression, and where the code that must precede it goes. */
struct lifting {
    struct plan *plan;
    struct statement *statement;
    code *before;
    bool has_stopped;
    LIST_OF(struct word) left; /* timed references that could not be lifted */
};

static bool is_wanted(const struct plan *plan, struct word name)
{
    char *callee = word_copy(name);
    bool wanted = selection_times_call(plan->selection, callee, true);
    free(callee);
    return wanted;
}

static bool is_component(const struct statement *statement, struct word name)
{
    return name.start > statement->text && name.start[-1] == '%';
}

/* A generic name that has one procedure stands for it, unless the name itself is asked for. */
static struct word callee_named(const struct plan *plan, const struct statement *statement,
                                struct word name)
{
    if (is_component(statement, name) || is_wanted(plan, name))
        return name;
    name_list specifics = look_up_specifics(plan->routine, name);
    bool is_whole = look_up(plan->routine, name).kind == NAME_UNDECLARED;
    return is_whole && specifics.count == 1 ? specifics.items[0] : name;
}

static const struct line *line_of_name(const struct plan *plan, const struct statement *statement,
                                       struct word name)
{
    return &plan->source->lines.items[statement->places[name.start - statement->text].line];
}

static struct site describe_call(struct plan *plan, const struct statement *statement,
                                 struct word name)
{
    const struct line *line = line_of_name(plan, statement, name);
    return describe_site(plan, SITE_CALL, word_copy(callee_named(plan, statement, name)),
                         line->path, line->number, line->number);
}

/* A name from an unseen module is taken for a function, unless it is used as an array. Timing an
   array element by mistake changes nothing but the profile. */
static bool is_timed_function(const struct lifting *lifting, struct word name)
{
    const char *group = word_end(name);
    if (*group != '(' || *find_outside_groups(group + 1, ":") == ':' || *skip_group(group) == '%' ||
        *skip_group(group) == '(' || is_component(lifting->statement, name) ||
        !is_wanted(lifting->plan, callee_named(lifting->plan, lifting->statement, name)))
        return false;
    struct meaning meaning = look_up(lifting->statement->scope, name);
    if (meaning.kind == NAME_UNKNOWN || meaning.kind == NAME_UNDECLARED)
        return !is_simple_intrinsic(name) && !is_assigned_to(lifting->plan->source, name);
    return meaning.kind == NAME_PROCEDURE ||
           (meaning.kind == NAME_SCALAR && !is_simple_intrinsic(name));
}

/* NULL unless it is a number or a logical, declared in this routine. */
static const char *result_type(const struct lifting *lifting, struct word name)
{
    struct scope *routine = lifting->plan->routine;
    const struct statement *declaration = look_up(routine, name).typed_by;
    if (!declaration || declaration->scope != routine ||
        !after_any(declaration->text, "integer real double complex logical"))
        return NULL;
    const char *end = skip_type(declaration->text);
    return *find_outside_groups(end, "*") ? NULL : spell(declaration, declaration->text, end);
}

static bool may_use_variables(const struct lifting *lifting)
{
    return !lifting->statement->is_shared && !lifting->plan->routine->saves_locals;
}

static void move_to_variable(struct lifting *lifting, const char *from, const char *to,
                             const char *type)
{
    const char *variable = new_variable(lifting->plan, type);
    append_code(lifting->before, "%s = %s\n", variable, spell(lifting->statement, from, to));
    substitute(lifting->statement, from, to, variable);
}

/* A reference that is left in the arguments of another keeps that one in place too. */
static void lift(struct lifting *lifting, struct word name)
{
    bool holds_another =
        lifting->left.count && lifting->left.items[lifting->left.count - 1].start > name.start;
    const char *type =
        may_use_variables(lifting) && !holds_another ? result_type(lifting, name) : NULL;
    if (!type) {
        APPEND(lifting->left, name);
        return;
    }
    struct site site = describe_call(lifting->plan, lifting->statement, name);
    APPEND(lifting->plan->timed_calls, name.start);
    append_code(lifting->before, "%s", open_code(lifting->plan, site));
    move_to_variable(lifting, name.start, skip_group(word_end(name)), type);
    append_code(lifting->before, "%s", close_code(lifting->plan, site.key));
}

/* If the references that are left are all to one function, counts each and opens its site around
   the whole expression. Returns what closes that, or NULL. */
static code open_around_rest(const struct lifting *lifting)
{
    const struct word *first = lifting->left.items;
    FOR_EACH (name, lifting->left)
        if (name->length != first->length || memcmp(name->start, first->start, name->length) != 0)
            return NULL;
    code closing = NULL;
    FOR_EACH (name, lifting->left) {
        struct site site = describe_call(lifting->plan, lifting->statement, *first);
        append_code(lifting->before, "%s%s", closing ? closing : "",
                    open_code(lifting->plan, site));
        closing = close_code(lifting->plan, site.key);
        APPEND(lifting->plan->timed_calls, name->start);
    }
    return closing;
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

static void time_condition(struct plan *plan, struct statement *statement)
{
    const char *start = after_keyword(statement->body, "if( selectcase(");
    if (!start)
        return;
    const char *end = find_outside_groups(start, "");
    struct lifting lifting = {plan, statement, .before = &statement->changes.before};
    lift_references(&lifting, start, end, 0);
    bool is_logical = *statement->body == 'i' && *end && !isdigit((unsigned char)end[1]);
    code closing = is_logical && may_use_variables(&lifting) ? open_around_rest(&lifting) : NULL;
    if (closing) {
        move_to_variable(&lifting, start, end, "logical");
        append_code(lifting.before, "%s", closing);
    }
    free(lifting.left.items);
}

static void time_references_in_action(struct plan *plan, struct statement *statement)
{
    const char *text = statement->action, *sign = assignment_sign(text), *at = sign;
    if (!at && (at = after(text, "call")))
        at = skip_name(at);
    else if (!at && (at = after(text, "write")))
        at = skip_group(at);
    else if (!at && (at = after(text, "print")))
        at = find_outside_groups(at, ",");
    if (!at)
        return;
    struct lifting lifting = {plan, statement, .before = &statement->changes.before_action};
    lift_references(&lifting, at, strchr(at, '\0'), 0);
    code closing = sign ? open_around_rest(&lifting) : NULL;
    if (closing)
        prepend_code(&statement->changes.after_action, "%s", closing);
    free(lifting.left.items);
}

/* call := "call" {name [group] "%"} name [group]. NULL if it is no CALL. */
static const char *callee_of(const struct statement *statement)
{
    const char *at = after_keyword(statement->action, "call");
    while (at && *find_outside_groups(at, "%") == '%')
        at = find_outside_groups(at, "%") + 1;
    return at;
}

static void bracket_call(struct plan *plan, struct statement *statement)
{
    const char *at = callee_of(statement);
    if (!at || !is_wanted(plan, callee_named(plan, statement, name_at(at))) ||
        !balances_timers(statement, statement->next))
        return;
    struct site site = describe_call(plan, statement, name_at(at));
    APPEND(plan->timed_calls, at);
    statement->call_closing = close_code(plan, site.key);
    append_code(&statement->changes.before_action, "%s", open_code(plan, site));
    prepend_code(&statement->changes.after_action, "%s", statement->call_closing);
}

static void report_unless_timed(const struct plan *plan, const struct statement *statement,
                                struct word name, const char *why)
{
    FOR_EACH (timed, plan->timed_calls)
        if (*timed == name.start)
            return;
    const struct line *line = line_of_name(plan, statement, name);
    name_list specifics =
        is_component(statement, name) ? (name_list){0} : look_up_specifics(plan->routine, name);
    struct word wanted = callee_named(plan, statement, name);
    FOR_EACH (specific, specifics)
        if (!is_wanted(plan, wanted) && is_wanted(plan, *specific)) {
            wanted = *specific;
            why = "it may be called here by a generic name; ask for that name";
        }
    char *callee = word_copy(wanted);
    report_untimed_call(plan->selection, line->path, line->number, callee, true,
                        statement->is_sealed ? "no call can be added there" : why);
    free(callee);
}

/* The text has no blanks, so the first name of a statement or of its action is, or begins with, a
   keyword or the target of an assignment. */
static void report_untimed_calls(struct plan *plan, struct statement *statement)
{
    const char *callee = statement->kind == STATEMENT_ACTION ? callee_of(statement) : NULL;
    if (callee)
        report_unless_timed(plan, statement, name_at(callee), "it starts or stops a manual timer");
    struct lifting lifting = {.plan = plan, .statement = statement};
    const char *at = statement->body, *end = strchr(at, '\0');
    for (struct word name; (name = next_name(at, end)).length; at = word_end(name))
        if (name.start != statement->body && name.start != statement->action &&
            (is_timed_function(&lifting, name) ||
             (*word_end(name) == '(' && look_up_specifics(plan->routine, name).count)))
            report_unless_timed(plan, statement, name,
                                "it cannot be moved out of its statement; assign it to a variable");
}

void bracket_calls(struct plan *plan)
{
    if (!plan->selection->call_patterns.count)
        return;
    FOR_EACH_STATEMENT (statement, plan->routine) {
        if (!is_executable(statement))
            continue;
        plan->timed_calls.count = 0;
        if (!statement->is_sealed)
            time_condition(plan, statement);
        if (!statement->is_sealed && statement->kind == STATEMENT_ACTION) {
            time_references_in_action(plan, statement);
            bracket_call(plan, statement);
        }
        report_untimed_calls(plan, statement);
    }
}
