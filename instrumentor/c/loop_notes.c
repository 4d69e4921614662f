/* Works on tokens, after macros have been expanded. */
#include "instrumentor/c/loop_notes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/lexer.h"
#include "instrumentor/strides.h"

struct scan {
    const struct unit *unit;
    struct loop_text loop;
    size_t statement_start;
    bool is_conditional, is_in_inner_loop;
};

static char *without_blanks(const struct unit *unit, size_t start, size_t end)
{
    char *text = must(calloc(end - start + 1, 1)), *out = text;
    for (const char *at = unit->code + start; at < unit->code + end; at++)
        if (!isspace((unsigned char)*at))
            *out++ = *at;
    return text;
}

static const char *code_after(const struct unit *unit, size_t offset)
{
    return unit->code + next_token(unit, offset).start;
}

static bool follows(const struct unit *unit, size_t offset, const char *symbol)
{
    size_t end = end_of_previous_token(unit, offset), length = strlen(symbol);
    return end >= length && starts_with(unit->code + end - length, symbol);
}

/* Does an operand, or the type of a declaration, end just before the offset? */
static bool follows_operand(const struct unit *unit, size_t offset)
{
    size_t end = end_of_previous_token(unit, offset);
    char last = unit->code[end - !!end];
    return (isalnum((unsigned char)last) || strchr("_)]", last)) &&
           !follows(unit, offset, "else") && !follows(unit, offset, "return");
}

static bool is_dereferenced(const struct scan *scan, struct span name)
{
    size_t star = end_of_previous_token(scan->unit, name.start) - 1;
    return scan->unit->code[star] == '*' &&
           (star == scan->statement_start || !follows_operand(scan->unit, star));
}

static size_t end_of_expression(const struct unit *unit, size_t offset)
{
    struct span token = next_token(unit, offset);
    while (token.start < unit->size && !token_is(unit, token, ", ; ) ] }"))
        token = next_token(unit, token_is(unit, token, "( [ {") ? skip_brackets(unit, token.start)
                                                                : token.end);
    return token.start;
}

static bool has_row_pointers(const struct unit *unit, size_t name)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor_at(unit, name)));
    CXType element =
        type.kind == CXType_Pointer ? clang_getPointeeType(type) : clang_getArrayElementType(type);
    return clang_getArrayElementType(element).kind == CXType_Invalid;
}

/* element := name {"[" expression "]" | "." name | "->" name}, with at least one subscript */
static void note_access(struct scan *scan, struct span name)
{
    const struct unit *unit = scan->unit;
    size_t end = name.end, array = name.start;
    bool has_subscript = false;
    for (;;) {
        struct span next = next_token(unit, end);
        bool is_arrow = starts_with(unit->code + next.start, "->");
        struct span member = next_token(unit, next.end + is_arrow);
        if (token_is(unit, next, "[")) {
            end = skip_brackets(unit, next.start);
            has_subscript = true;
        } else if ((is_arrow || token_is(unit, next, ".")) && token_is_name(unit, member) &&
                   *code_after(unit, member.end) != '(') {
            end = member.end;
            array = has_subscript ? array : member.start;
        } else {
            break;
        }
    }

    char *text = without_blanks(unit, name.start, end);
    if (has_subscript)
        APPEND(scan->loop.actions,
               (struct loop_action){ACTION_ACCESS, must(strdup(text)), must(strdup(text)),
                                    .has_row_pointers = has_row_pointers(unit, array)});
    else if (is_dereferenced(scan, name) && *code_after(unit, end) != '(')
        APPEND(scan->loop.actions, (struct loop_action){ACTION_ACCESS, format_text("*%s", text),
                                                        format_text("%s[0]", text), false, false});
    free(text);
}

static void note_change(struct scan *scan, struct span name)
{
    const struct unit *unit = scan->unit;
    const char *next = code_after(unit, name.end);
    size_t at = (size_t)(next - unit->code), before = end_of_previous_token(unit, name.start) - 1;
    bool is_whole = !strchr("[.(", *next) && !starts_with(next, "->");
    if (is_dereferenced(scan, name) && !starts_with(next, "++") && !starts_with(next, "--"))
        return;
    struct loop_action action = {ACTION_STEP, .is_conditional = scan->is_conditional};
    if (starts_with(next, "++") || (is_whole && follows(unit, name.start, "++"))) {
        action.text = format_text("1");
    } else if (starts_with(next, "--") || (is_whole && follows(unit, name.start, "--"))) {
        action.text = format_text("-1");
    } else if (starts_with(next, "+=") || starts_with(next, "-=")) {
        char *step = without_blanks(unit, at + 2, end_of_expression(unit, at + 2));
        action.text = format_text("%c(%s)", *next, step);
        free(step);
    } else if (*next == '=' && next[1] != '=') {
        action.kind = ACTION_ASSIGN;
        action.text = without_blanks(unit, at + 1, end_of_expression(unit, at + 1));
    } else if ((*next && strchr("*/%&|^", *next) && next[1] == '=') || starts_with(next, "<<=") ||
               starts_with(next, ">>=") ||
               (is_whole && unit->code[before] == '&' &&
                (follows(unit, before, "(") || follows(unit, before, ",")))) {
        action.kind = ACTION_ASSIGN;
    } else {
        return;
    }
    if (scan->is_in_inner_loop) {
        free(action.text);
        action = (struct loop_action){.kind = ACTION_ASSIGN};
    }
    action.name = span_text(unit, name);
    APPEND(scan->loop.actions, action);
}

static void scan_text(struct scan *scan, size_t start, size_t end)
{
    const struct unit *unit = scan->unit;
    scan->statement_start = start;
    size_t group_end = 0;
    bool is_declaration = false;
    for (struct span token = next_token(unit, start); token.start < end;
         token = next_token(unit, token.end)) {
        if (token.start >= group_end && token_is(unit, token, "( [ {"))
            group_end = skip_brackets(unit, token.start);
        if (!token_is_name(unit, token) || follows(unit, token.start, ".") ||
            follows(unit, token.start, "->"))
            continue;
        bool is_declared =
            (follows_operand(unit, token.start) && !follows(unit, token.start, ")")) ||
            (is_declaration && token.start >= group_end && follows(unit, token.start, ","));
        is_declaration |= is_declared;
        if (!scan->is_in_inner_loop && !is_declared)
            note_access(scan, token);
        note_change(scan, token);
    }
}

/* Of a `for`, the part that runs once is left out, and a range's variable is not known. */
static size_t scan_start_of_for(struct scan *scan, size_t start)
{
    const struct unit *unit = scan->unit;
    struct span token = next_token(unit, start), name = token;
    if (!token_is(unit, token, "for"))
        return start;
    size_t opening = next_token(unit, token.end).start, end = skip_brackets(unit, opening);
    for (token = next_token(unit, opening); token.start < end;
         token = next_token(unit, token.end)) {
        if (token_is(unit, token, ";"))
            return token.end;
        if (token_is_name(unit, token) && *code_after(unit, token.end) == ':' &&
            code_after(unit, token.end)[1] != ':')
            name = token;
    }
    APPEND(scan->loop.actions,
           (struct loop_action){.kind = ACTION_ASSIGN, .name = span_text(unit, name)});
    return end;
}

static bool repeats(const struct unit *unit, const struct statement *statement)
{
    return statement->kind == STATEMENT_LOOP ||
           (statement->kind == STATEMENT_DO && !runs_once(unit, statement->span));
}

static void note_loop(const struct unit *unit, const statement_list *statements, size_t index,
                      unsigned depth)
{
    const struct statement *all = statements->items, *loop = &all[index];
    const struct source_line *first = line_at(unit, loop->span.start);
    struct scan scan = {.unit = unit,
                        .loop = {first->file, first->number,
                                 line_at(unit, loop->span.end - 1)->number, .depth = depth}};
    size_t done = scan_start_of_for(&scan, loop->span.start), choice_end = 0;
    for (size_t i = index + 1; i < loop->after; i++) {
        bool is_choice = all[i].kind == STATEMENT_IF || all[i].kind == STATEMENT_SWITCH;
        scan_text(&scan, done, all[i].span.start);
        done = all[i].span.start;
        scan.is_conditional = done < choice_end;
        if (is_choice && !scan.is_conditional)
            choice_end = all[i].span.end;
        if (repeats(unit, &all[i])) {
            scan.is_in_inner_loop = true;
            scan_text(&scan, done, all[i].span.end);
            scan.is_in_inner_loop = false;
            done = all[i].span.end;
            i = all[i].after - 1;
        }
    }
    scan_text(&scan, done, loop->span.end);
    write_loop_notes(&scan.loop);
    for (size_t i = index + 1; i < loop->after; i = repeats(unit, &all[i]) ? all[i].after : i + 1)
        if (repeats(unit, &all[i]))
            note_loop(unit, statements, i, depth + 1);
}

void note_loop_nest(const struct unit *unit, const statement_list *statements, size_t index)
{
    if (wants_loop_notes())
        note_loop(unit, statements, index, 0);
}
