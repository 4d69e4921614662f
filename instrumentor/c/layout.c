#include "instrumentor/c/layout.h"

#include <string.h>

#include "instrumentor/c/lexer.h"
#include "instrumentor/c/original.h"

static unsigned indentation(const struct source_line *line)
{
    unsigned column = 0;
    for (const char *at = original_of(line).start; at && (*at == ' ' || *at == '\t'); at++)
        column = *at == '\t' ? column / 8 * 8 + 8 : column + 1;
    return column;
}

static bool has_no_macros(const struct unit *unit, const struct source_line *line)
{
    const char *original = original_of(line).start, *copy = unit->text + line->offset;
    while (original) {
        original += strspn(original, " \t\r");
        copy += strspn(copy, " \t");
        if (*original != *copy || *copy == '\n' || !*copy)
            return *original == *copy;
        original++;
        copy++;
    }
    return false;
}

/* Might what follows a body with no braces be taken for a part of it? */
static bool misleads(const struct unit *unit, const struct statement *guard,
                     const struct statement *body)
{
    struct span next = next_token(unit, body->span.end);
    if (token_is(unit, next, "} else ;"))
        return false;
    const struct source_line *line = line_at(unit, next.start);
    /* Compilers leave alone a one-line routine, whose guard does not begin the line. */
    if (line == line_at(unit, guard->span.start) && has_no_macros(unit, line) &&
        next_token(unit, line->offset).start != guard->span.start &&
        !token_is(unit, body->span, ";"))
        return false;
    return line->number == line_at(unit, body->span.end - 1)->number ||
           indentation(line) > indentation(line_at(unit, guard->span.start)) ||
           (token_is(unit, body->span, ";") && token_is(unit, next, "{"));
}

bool layout_is_in_doubt(const struct unit *unit, const statement_list *statements)
{
    FOR_EACH (body, *statements) {
        const struct statement *guard = &statements->items[body->parent];
        if ((guard->kind == STATEMENT_IF || guard->kind == STATEMENT_LOOP ||
             guard->kind == STATEMENT_SWITCH) &&
            body->kind != STATEMENT_BLOCK && body->kind != STATEMENT_LABEL &&
            misleads(unit, guard, body))
            return true;
    }
    return false;
}
