#include "instrumentor/fortran/constructs.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool read_construct_name(struct statement *statement)
{
    const char *colon = skip_name(statement->text);
    if (colon == statement->text || *colon != ':' || colon[1] == ':')
        return false;
    statement->body = statement->action = colon + 1;
    statement->kind = STATEMENT_ACTION;
    return true;
}

const char *loop_control(const struct statement *loop)
{
    const char *at = skip_digits(after(loop->body, "do"));
    return at + (*at == ',');
}

static enum statement_kind kind_of(const char *body)
{
    const char *rest;
    if (assignment_sign(body))
        return STATEMENT_ACTION;
    if ((rest = after_any(body, "if( where( forall(")))
        return strcmp(skip_group(rest - 1), *body == 'i' ? "then" : "") ? STATEMENT_ACTION
                                                                        : STATEMENT_OPENING;
    if (after_any(body, "do select associate( block critical changeteam("))
        return STATEMENT_OPENING;
    if (after_any(body, "else case typeis( classis( classdefault rank"))
        return STATEMENT_DIVIDING;
    if (after_any(after(body, "end"), "do if select associate block critical team where forall"))
        return STATEMENT_CLOSING;
    return STATEMENT_ACTION;
}

static void close_construct(struct scope *scope, struct statement *closing)
{
    closing->outer = scope->construct;
    scope->construct->closing = closing;
    scope->construct = scope->construct->outer;
}

static bool ends_on_label(const struct statement *construct, unsigned label)
{
    return label && construct && construct->is_loop &&
           strtoul(after(construct->body, "do"), NULL, 10) == label;
}

static struct statement *add_implied_end(struct statement *previous)
{
    static char text[] = "enddo";
    struct statement *end = must(malloc(sizeof *end));
    *end = (struct statement){.previous = previous,
                              .next = previous->next,
                              .first_line = previous->last_line,
                              .last_line = previous->last_line,
                              .text = text,
                              .body = text,
                              .action = text,
                              .kind = STATEMENT_CLOSING,
                              .scope = previous->scope,
                              .is_implied = true};
    if (end->next)
        end->next->previous = end;
    return previous->next = end;
}

bool read_executable(struct scope *scope, struct statement *statement)
{
    const char *body = statement->body, *condition = after_keyword(body, "if(");
    statement->kind = kind_of(body);
    if (statement->kind == STATEMENT_OPENING) {
        statement->is_loop = after(body, "do");
        scope->construct = statement;
    } else if (statement->kind == STATEMENT_CLOSING) {
        if (!scope->construct)
            return false;
        close_construct(scope, statement);
    } else if (condition && !isdigit((unsigned char)*skip_group(condition - 1))) {
        statement->action = skip_group(condition - 1);
    }
    for (struct statement *last = statement; ends_on_label(scope->construct, statement->label);)
        close_construct(scope, last = add_implied_end(last));
    return true;
}
