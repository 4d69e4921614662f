#include "instrumentor/c/generic_calls.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/lexer.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/c/statements.h"

bool is_meant_to_merge(const struct unit *unit, const struct routine *routine)
{
    if (routine->is_inline)
        return true;
    statement_list statements = parse_statement(unit, routine->body.start);
    size_t count = 0;
    FOR_EACH (statement, statements)
        count += !token_is(unit, next_token(unit, statement->span.start),
                           "{ ; static_assert typedef using enum");
    free(statements.items);
    return count <= 1;
}

/* Is it a member's name, or one in a scope other than the standard library's? */
static bool is_qualified(const struct unit *unit, struct span name)
{
    return (follows(unit, name.start, ".") || follows(unit, name.start, "->") ||
            follows(unit, name.start, "template") || follows(unit, name.start, "::")) &&
           !follows(unit, name.start, "std::");
}

/* A call of its own name on another type, or with other template arguments, is another routine's;
   and so is one that nothing could end. */
static bool may_recurse(const struct unit *unit, const struct routine *caller, struct span name)
{
    return (!is_qualified(unit, name) || follows(unit, name.start, "->")) &&
           token_is(unit, next_token(unit, name.end), "(") &&
           span_has_token(unit, caller->body, "if ? switch");
}

/* Of the routines that the caller may rely on; see weigh_callee in triviality.c. */
static struct survey survey(const struct unit *unit, struct routine_matches named,
                            const char *only_in)
{
    struct survey *known = &named.items[0]->survey;
    if (known->only_in && !strcmp(known->only_in, only_in))
        return *known;
    *known = (struct survey){.only_in = only_in};
    FOR_EACH (each, named) {
        if (*only_in && strcmp(file_of(unit, *each), only_in) != 0)
            continue;
        known->count++;
        known->looping += span_has_token(unit, (*each)->body, "for while");
    }
    return *known;
}

bool is_presumed_cheap(const struct unit *unit, const struct routine *caller, struct span name)
{
    bool is_own_name = token_is(unit, name, caller->short_name);
    if (is_own_name ? may_recurse(unit, caller, name) : !is_meant_to_merge(unit, caller))
        return false;
    bool in_header = is_in_header(unit, caller);
    bool may_lead_elsewhere = in_header && is_qualified(unit, name);
    struct routine_matches named = routines_named(unit, name);
    if (!named.count)
        return may_lead_elsewhere;
    struct survey seen = survey(unit, named, in_header ? file_of(unit, caller) : "");
    size_t others = seen.count - is_own_name;
    if (!others)
        return in_header;
    return seen.looping < others && (seen.count > 1 || may_lead_elsewhere);
}
