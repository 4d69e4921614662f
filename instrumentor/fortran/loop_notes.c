#include "instrumentor/fortran/loop_notes.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/fortran/constructs.h"
#include "instrumentor/fortran/intrinsics.h"
#include "instrumentor/fortran/names.h"
#include "instrumentor/strides.h"

struct scan {
    const struct statement *top;
    struct loop_text loop;
};

/* A name from a module that was not seen counts as an array, unless it is an intrinsic's. */
static bool is_array(const struct statement *statement, struct word name)
{
    if (*word_end(name) != '(')
        return false;
    if (name.start > statement->text && name.start[-1] == '%')
        return true;
    enum name_kind kind = look_up(statement->scope, name).kind;
    return kind == NAME_ARRAY ||
           (kind == NAME_UNKNOWN && !is_simple_intrinsic(name) &&
            !word_is_one_of(name, "if elseif while dowhile where forall read "
                                  "write case selectcase allocate deallocate"));
}

/* A part of the statement, in the syntax of strides.h. */
static char *expression(const struct statement *statement, const char *from, const char *to)
{
    char *text = must(strndup(from, (size_t)(to - from)));
    for (struct word name = {from, 0}; (name = next_name(word_end(name), to)).length;) {
        const char *end = skip_group(word_end(name));
        if (end <= to && is_array(statement, name)) {
            text[word_end(name) - from] = '[';
            text[end - 1 - from] = ']';
        }
    }
    for (char *at = text; (at = strchr(at, '%'));)
        *at = '.';
    return text;
}

static void note_accesses(struct scan *scan, const struct statement *statement, const char *from,
                          const char *to)
{
    for (struct word name = {from, 0}; (name = next_name(word_end(name), to)).length;) {
        if (name.start > from && name.start[-1] == '%')
            continue;
        bool has_subscript = is_array(statement, name);
        const char *end = skip_group(word_end(name));
        for (; *end == '%'; end = skip_group(skip_name(end + 1)))
            has_subscript |= *skip_name(end + 1) == '(';
        if (has_subscript)
            APPEND(
                scan->loop.actions,
                (struct loop_action){.kind = ACTION_ACCESS,
                                     .name = must(strndup(name.start, (size_t)(end - name.start))),
                                     .text = expression(statement, name.start, end)});
    }
}

static void note_change(struct scan *scan, int kind, struct word name, char *text,
                        bool is_conditional)
{
    APPEND(scan->loop.actions,
           (struct loop_action){kind, word_copy(name), text, is_conditional, false});
}

/* control := name "=" first "," last ["," step] | "concurrent(" name "=" first ":" last ... */
static void note_control(struct scan *scan, const struct statement *loop)
{
    const char *concurrent = after(loop_control(loop), "concurrent(");
    struct word name = name_at(concurrent ? concurrent : loop_control(loop));
    const char *at = after(word_end(name), "="), *separator = concurrent ? ":" : ",";
    if (!at)
        return;
    for (int field = 0; field < 2 && at; field++)
        at = after(find_outside_groups(at, ",:"), separator);
    char *step = loop != scan->top ? NULL
                 : at              ? expression(loop, at, find_outside_groups(at, ","))
                                   : format_text("1");
    note_change(scan, step ? ACTION_STEP : ACTION_ASSIGN, name, step, false);
}

static void note_statement(struct scan *scan, const struct statement *statement)
{
    bool is_conditional = statement->action != statement->body, is_in_inner_loop = false;
    for (const struct statement *at = statement->outer; at && at != scan->top; at = at->outer) {
        is_in_inner_loop |= at->is_loop;
        is_conditional = true;
    }
    const char *action = statement->action, *end = strchr(action, '\0');
    const char *sign = assignment_sign(action);
    const char *condition = strchr(statement->body, '(');
    if (!is_in_inner_loop && condition && (action != statement->body || !sign))
        note_accesses(scan, statement, condition, sign ? action : end);
    if (!is_in_inner_loop && sign)
        note_accesses(scan, statement, action, end);
    if (sign && skip_name(action) == sign)
        note_change(scan, ACTION_ASSIGN, name_at(action),
                    is_in_inner_loop ? NULL : expression(statement, sign + 1, end), is_conditional);
}

static void note_loop(const struct plan *plan, const struct statement *loop, unsigned depth)
{
    const struct line *line = line_of(plan->source, loop);
    struct scan scan = {loop,
                        {line->path, line->number,
                         plan->source->lines.items[loop->closing->last_line].number,
                         .depth = depth}};
    for (const struct statement *at = loop; at != loop->closing; at = at->next) {
        if (at->is_loop)
            note_control(&scan, at);
        else if (is_executable(at) && at->kind != STATEMENT_CLOSING && at->action)
            note_statement(&scan, at);
    }
    write_loop_notes(&scan.loop);
    for (const struct statement *at = loop->next; at != loop->closing; at = at->next) {
        if (at->is_loop) {
            note_loop(plan, at, depth + 1);
            at = at->closing;
        }
    }
}

void note_loop_nest(const struct plan *plan, const struct statement *loop)
{
    if (wants_loop_notes())
        note_loop(plan, loop, 0);
}
