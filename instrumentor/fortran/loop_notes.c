#include "instrumentor/fortran/loop_notes.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/fortran/intrinsics.h"
#include "instrumentor/fortran/loop_forms.h"
#include "instrumentor/fortran/names.h"
#include "instrumentor/notes_file.h"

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

/* Does the name stand for all of an array's elements, one after another? */
static bool is_whole_array(const struct statement *statement, struct word name)
{
    bool is_component = name.start > statement->text && name.start[-1] == '%';
    return *word_end(name) != '(' && !is_component &&
           look_up(statement->scope, name).kind == NAME_ARRAY;
}

/* A function other than an elemental or a reduction gets only the address of an array or a section.
 */
static bool takes_addresses(const struct statement *statement, struct word name)
{
    return *word_end(name) == '(' && !is_array(statement, name) && !is_cheap_elemental(name) &&
           !is_reduction(name) && !word_is_one_of(name, "where elsewhere matmul");
}

/* Returns the end of what it wrote. */
static char *put_expression(char *out, const struct statement *statement, const char *from,
                            const char *to)
{
    for (const char *at = from; at < to;) {
        struct word name = next_name(at, to);
        for (; at < (name.length ? word_end(name) : to); at++)
            *out++ = (char)(*at == '%' ? '.' : *at);
        const char *end = skip_group(at);
        if (name.length && is_whole_array(statement, name)) {
            out = stpcpy(out, "[:]");
        } else if (name.length && is_inquiry(name) && !is_array(statement, name) && end <= to) {
            at = end;
        } else if (name.length && end <= to && is_array(statement, name) && end > at + 1) {
            out = stpcpy(put_expression(stpcpy(out, "["), statement, at + 1, end - 1), "]");
            at = end;
        }
    }
    return out;
}

/* A part of the statement, in the syntax of strides.h. */
static char *expression(const struct statement *statement, const char *from, const char *to)
{
    char *text = must(calloc(to > from ? (size_t)(to - from) + 1 : 1, strlen("a[:]")));
    put_expression(text, statement, from, to);
    return text;
}

static void note_accesses(struct scan *scan, const struct statement *statement, const char *from,
                          const char *to)
{
    /* CALL, I/O and the like pass whole arrays and sections on. */
    bool computes = assignment_sign(statement->action) || is_masked_assignment(statement);
    const char *passed_until = computes ? from : to;
    for (struct word name = {from, 0}; (name = next_name(word_end(name), to)).length;) {
        if (name.start > from && name.start[-1] == '%')
            continue;
        bool has_subscript = is_array(statement, name) ||
                             (name.start >= passed_until && is_whole_array(statement, name));
        const char *end = skip_group(word_end(name));
        if (end > word_end(name) && is_inquiry(name) && !is_array(statement, name)) {
            name = (struct word){end, 0};
            continue;
        }
        /* A row, as in a(i,:), is copied or walked with a stride, whoever takes it. */
        if (name.start < passed_until && *word_end(name) == '(' &&
            *find_outside_groups(word_end(name) + 1, ":,") == ':')
            continue;
        if (takes_addresses(statement, name) && end > passed_until)
            passed_until = end;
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

/* How often the name leads a list of subscripts in the loop. */
static unsigned count_leads(const struct statement *loop, const char *body, struct word index)
{
    unsigned count = 0;
    for (const struct statement *at = loop; at != last_of_loop(loop)->next; at = at->next)
        for (const char *group = at == loop ? body : at->text; (group = strchr(group, '('));)
            count += name_at(++group).length == index.length &&
                     !strncmp(group, index.start, index.length);
    return count;
}

static void note_control(struct scan *scan, const struct statement *loop)
{
    /* The compiler may order several indices as it likes, and makes the fastest one innermost. */
    struct loop_index inner = {0};
    const char *body = end_of_indices(loop);
    for (struct loop_index index = {0}; next_loop_index(loop, &index);) {
        if (!inner.name.length ||
            count_leads(loop, body, index.name) > count_leads(loop, body, inner.name))
            inner = index;
        if (loop != scan->top)
            note_change(scan, ACTION_ASSIGN, index.name, NULL, false);
    }
    if (loop == scan->top && inner.name.length)
        note_change(scan, ACTION_STEP, inner.name,
                    inner.step ? expression(loop, inner.step, inner.end) : format_text("1"), false);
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
    if (!is_in_inner_loop && is_masked_assignment(statement)) {
        note_accesses(scan, statement, end_of_indices(statement), end);
        return;
    }
    if (!is_in_inner_loop && condition && (action != statement->body || !sign))
        note_accesses(scan, statement, condition, sign ? action : end);
    if (!is_in_inner_loop && sign)
        note_accesses(scan, statement, action, end);
    if (sign && skip_name(action) == sign && !is_whole_array(statement, name_at(action)))
        note_change(scan, ACTION_ASSIGN, name_at(action),
                    is_in_inner_loop ? NULL : expression(statement, sign + 1, end), is_conditional);
}

static void note_choice(struct scan *scan, const struct plan *plan, const struct statement *choice)
{
    const char *condition = after_keyword(choice->body, "if( selectcase(");
    const struct statement *outer = choice->outer;
    while (outer && !outer->is_loop)
        outer = outer->outer;
    if (!condition || outer != scan->top)
        return;
    bool exits = false;
    for (const struct statement *at = choice; at != last_of_loop(choice)->next; at = at->next)
        exits |= at->kind == STATEMENT_ACTION && leaves_loop(&plan->labels, outer, at);
    note_branch(&scan->loop,
                (struct loop_branch){spell(choice, choice->body, skip_group(condition - 1)),
                                     line_of(plan->source, choice)->number, exits});
}

static void note_loop(const struct plan *plan, const struct statement *loop, unsigned depth)
{
    const struct line *line = line_of(plan->source, loop);
    const struct statement *last = last_of_loop(loop);
    struct scan scan = {loop,
                        {line->path, line->number,
                         plan->source->lines.items[last->last_line].number, .depth = depth}};
    for (const struct statement *at = loop; at != last->next; at = at->next) {
        if (at->is_loop || at == loop)
            note_control(&scan, at);
        if (!at->is_loop && is_executable(at) && at->kind != STATEMENT_CLOSING && at->action) {
            note_statement(&scan, at);
            note_choice(&scan, plan, at);
        }
    }
    write_loop_notes(&scan.loop);
    for (const struct statement *at = loop->next; at != last->next; at = at->next) {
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
