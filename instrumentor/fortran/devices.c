#include "instrumentor/fortran/devices.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/fortran/names.h"

typedef LIST_OF(struct scope *) scope_list;

bool has_device_code(const struct source *source)
{
    for (const struct statement *at = source->statements; at; at = at->next)
        if (after_any(at->text, "!omp:target !omp:declaretarget !acc:"))
            return true;
    return false;
}

static void mark(scope_list *pending, struct scope *routine)
{
    if (routine && routine->kind == SCOPE_PROCEDURE && !routine->forbids_calls) {
        routine->forbids_calls = true;
        APPEND(*pending, routine);
    }
}

static void mark_named(scope_list *pending, struct scope *scope, const char *at)
{
    const char *end = strchr(at, '\0');
    for (struct word name; (name = next_name(at, end)).length; at = word_end(name))
        mark(pending, look_up_body(scope, name));
}

static void mark_callees(scope_list *pending, const struct statement *statement)
{
    const char *callee = after_keyword(statement->action, "call");
    if (!is_executable(statement))
        return;
    mark_named(pending, statement->scope, statement->text);
    if (callee)
        mark_named(pending, statement->scope, callee);
}

/* With no list, such a directive speaks of the procedure that it is in. */
static void read_declaration(scope_list *pending, const struct statement *directive)
{
    const char *rest = after_any(directive->text, "!omp:declaretarget !acc:routine");
    if (rest && after_any(rest, "( to( enter( link("))
        mark_named(pending, directive->scope, strchr(rest, '('));
    else if (rest)
        mark(pending, directive->scope);
}

void find_device_routines(struct source *source)
{
    scope_list pending = {0};
    const struct scope *offloader = NULL;
    for (const struct statement *at = source->statements; at; at = at->next) {
        read_declaration(&pending, at);
        if (after_any(at->text, "!omp:target !acc:"))
            offloader = at->scope;
        else if (at->is_sealed && at->scope == offloader)
            mark_callees(&pending, at);
    }
    while (pending.count) {
        struct scope *routine = pending.items[--pending.count];
        FOR_EACH_STATEMENT (statement, routine)
            mark_callees(&pending, statement);
    }
    free(pending.items);
}
