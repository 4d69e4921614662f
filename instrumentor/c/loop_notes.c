/* Works on tokens, after macros have been expanded. */
#include "instrumentor/c/loop_notes.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/containers.h"
#include "instrumentor/c/lexer.h"
#include "instrumentor/c/references.h"
#include "instrumentor/notes_file.h"

/* The iterator of a range-based for. */
#define RANGE_POSITION "$position"

struct scan {
    const struct unit *unit;
    struct loop_text loop;
    alias_list aliases;
    size_t statement_start;
    struct span first_call;
    bool has_access;
    bool is_conditional, is_in_inner_loop;
};

static char *compact_text(const struct unit *unit, size_t start, size_t end)
{
    return without_blanks(span_text(unit, (struct span){start, end}));
}

static const char *code_after(const struct unit *unit, size_t offset)
{
    return unit->code + next_token(unit, offset).start;
}

/* Does an operand, or the type of a declaration, end just before the offset? */
static bool follows_operand(const struct unit *unit, size_t offset)
{
    size_t end = end_of_previous_token(unit, offset);
    char last = unit->code[end - !!end];
    return (is_name_character(last) || strchr(")]", last)) && !follows(unit, offset, "else") &&
           !follows(unit, offset, "return");
}

static bool is_dereferenced(const struct scan *scan, struct span name)
{
    size_t star = end_of_previous_token(scan->unit, name.start) - 1;
    return scan->unit->code[star] == '*' &&
           (star == scan->statement_start || !follows_operand(scan->unit, star));
}

static char *value_at(const struct scan *scan, size_t start)
{
    return plain_expression(scan->unit, &scan->aliases,
                            (struct span){start, end_of_expression(scan->unit, start)});
}

static void add_access(struct scan *scan, char *name, char *text, bool is_minor)
{
    APPEND(scan->loop.actions, (struct loop_action){ACTION_ACCESS, name, text, false, is_minor});
    scan->has_access |= !is_minor;
}

/* &a[i] reads nothing. */
static bool is_address(const struct unit *unit, size_t start)
{
    size_t sign = end_of_previous_token(unit, start) - 1;
    return unit->code[sign] == '&' && unit->code[sign - 1] != '&' && !follows_operand(unit, sign);
}

static void note_access(struct scan *scan, struct span first)
{
    const struct unit *unit = scan->unit;
    struct reference reference = read_reference(unit, &scan->aliases, first.start);
    char *name = compact_text(unit, first.start, reference.end);
    bool is_element = reference.has_subscript || reference.has_member;
    if (reference.is_call && !scan->first_call.end)
        scan->first_call = (struct span){first.start, reference.end};
    if (is_element && !reference.is_call && !is_address(unit, first.start))
        add_access(scan, format_text("%s", name), format_text("%s", reference.text),
                   !reference.has_subscript);
    else if (is_dereferenced(scan, first))
        add_access(scan, format_text("*%s", name), format_text("(%s)[0]", reference.text), false);
    free(reference.text);
    free(name);
}

/* From here on, the name stands for what a variable of the same name points to. */
static void add_alias(struct scan *scan, struct span name, char *address)
{
    char *pointer = span_text(scan->unit, name);
    APPEND(scan->aliases,
           (struct alias){format_text("%s", pointer), format_text("%s[0]", pointer)});
    APPEND(scan->loop.actions,
           (struct loop_action){.kind = ACTION_ASSIGN, .name = pointer, .text = address});
}

static bool is_alias(const struct scan *scan, struct span name)
{
    FOR_EACH (alias, scan->aliases)
        if (token_is(scan->unit, name, alias->name))
            return true;
    return false;
}

/* T &name = element */
static bool note_reference(struct scan *scan, struct span name)
{
    const char *next = code_after(scan->unit, name.end);
    if (!scan->unit->is_cxx || !follows(scan->unit, name.start, "&") || *next != '=' ||
        next[1] == '=' || scan->is_in_inner_loop)
        return false;
    char *element = value_at(scan, (size_t)(next + 1 - scan->unit->code));
    add_alias(scan, name, format_text("&%s", element));
    free(element);
    return true;
}

/* The iterator of a list or a tree follows a link where a pointer would step. */
static struct loop_action step_of_iterator(const struct unit *unit, struct span name,
                                           struct loop_action step)
{
    if (!unit->is_cxx || container_at(unit, name.start) != CONTAINER_LINKED)
        return step;
    free(step.text);
    step.kind = ACTION_ASSIGN;
    step.text = format_text("%.*s->next", (int)(name.end - name.start), unit->code + name.start);
    return step;
}

static void note_change(struct scan *scan, struct span name)
{
    const struct unit *unit = scan->unit;
    const char *next = code_after(unit, name.end);
    size_t at = (size_t)(next - unit->code), before = end_of_previous_token(unit, name.start) - 1;
    bool is_whole = !strchr("[.(", *next) && !starts_with(next, "->");
    if (note_reference(scan, name) || is_alias(scan, name))
        return;
    if (is_dereferenced(scan, name) && !starts_with(next, "++") && !starts_with(next, "--"))
        return;
    struct loop_action action = {ACTION_STEP, .is_conditional = scan->is_conditional};
    if (starts_with(next, "++") || (is_whole && follows(unit, name.start, "++"))) {
        action.text = format_text("1");
        action = step_of_iterator(unit, name, action);
    } else if (starts_with(next, "--") || (is_whole && follows(unit, name.start, "--"))) {
        action.text = format_text("-1");
    } else if (starts_with(next, "+=") || starts_with(next, "-=")) {
        char *step = value_at(scan, at + 2);
        action.text = format_text("%c(%s)", *next, step);
        free(step);
    } else if (*next == '=' && next[1] != '=') {
        action.kind = ACTION_ASSIGN;
        action.text = value_at(scan, at + 1);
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

/* Is this the group in *(p + i), ((double *)p)[i] or (*p).x? */
static bool starts_reference(const struct scan *scan, struct span token)
{
    const struct unit *unit = scan->unit;
    if (!token_is(unit, token, "(") ||
        (token.start != scan->statement_start && follows_operand(unit, token.start)))
        return false;
    const char *next = code_after(unit, skip_brackets(unit, token.start));
    return *next == '[' || starts_with(next, "->") || is_dereferenced(scan, token);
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
        if (!scan->is_in_inner_loop && starts_reference(scan, token))
            note_access(scan, token);
        if (!token_is_name(unit, token) || follows(unit, token.start, ".") ||
            follows(unit, token.start, "->") || follows(unit, token.start, "::") ||
            token_is(unit, token, "if while for switch return sizeof else do case"))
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

/* for (T name : range) is a loop of an iterator, and the name stands for its element. */
static void note_range(struct scan *scan, struct span name, size_t end)
{
    const struct unit *unit = scan->unit;
    struct span range = {next_token(unit, name.end).end, end_of_previous_token(unit, end)};
    enum container container = container_at(unit, range.end - 1);
    APPEND(scan->loop.actions,
           (struct loop_action){
               .kind = container == CONTAINER_CONTIGUOUS ? ACTION_STEP : ACTION_ASSIGN,
               .name = format_text(RANGE_POSITION),
               .text = container == CONTAINER_CONTIGUOUS ? format_text("1")
                       : container == CONTAINER_LINKED   ? format_text(RANGE_POSITION "->next")
                                                         : NULL});
    char *shown =
        compact_text(unit, token_is_name(unit, name) ? name.start : range.start, range.end);
    add_access(scan, shown, format_text(RANGE_POSITION "[0]"), false);
    if (token_is_name(unit, name))
        add_alias(scan, name, format_text(RANGE_POSITION));
}

/* Of a `for`, the part that runs once is left out. */
static size_t scan_start_of_for(struct scan *scan, size_t start)
{
    const struct unit *unit = scan->unit;
    struct span token = next_token(unit, start), name = token;
    if (!token_is(unit, token, "for"))
        return start;
    size_t opening = next_token(unit, token.end).start, end = skip_brackets(unit, opening);
    bool has_range = false;
    for (token = next_token(unit, opening); token.start < end;
         token = next_token(unit, token.end)) {
        if (token_is(unit, token, ";"))
            return token.end;
        if (!has_range && !token_is(unit, token, ":") && *code_after(unit, token.end) == ':' &&
            code_after(unit, token.end)[1] != ':') {
            name = token;
            has_range = true;
        }
    }
    if (has_range)
        note_range(scan, name, end - 1);
    return end;
}

static void note_choice(struct scan *scan, const statement_list *statements, size_t loop,
                        size_t choice)
{
    const struct unit *unit = scan->unit;
    const struct statement *all = statements->items;
    bool exits = false;
    for (size_t i = choice; i < all[choice].after; i++)
        exits |= leaves_loop(unit, statements, loop, i);
    size_t start = all[choice].span.start,
           end = choice + 1 < all[choice].after ? all[choice + 1].span.start : all[choice].span.end;
    note_branch(&scan->loop, (struct loop_branch){span_text(unit, (struct span){start, end}),
                                                  line_at(unit, start)->number, exits});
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
        if (is_choice || (all[i].kind == STATEMENT_OTHER && span_has_token(unit, all[i].span, "?")))
            note_choice(&scan, statements, index, i);
        if (is_choice && !scan.is_conditional)
            choice_end = all[i].span.end;
        if (is_loop(unit, &all[i])) {
            scan.is_in_inner_loop = true;
            scan_text(&scan, done, all[i].span.end);
            scan.is_in_inner_loop = false;
            done = all[i].span.end;
            i = all[i].after - 1;
        }
    }
    scan_text(&scan, done, loop->span.end);
    /* The arrays of a loop that only calls routines are out of sight. */
    if (!scan.has_access && scan.first_call.end)
        add_access(&scan, compact_text(unit, scan.first_call.start, scan.first_call.end),
                   format_text("?"), false);
    write_loop_notes(&scan.loop);
    free_aliases(&scan.aliases);
    for (size_t i = index + 1; i < loop->after; i = is_loop(unit, &all[i]) ? all[i].after : i + 1)
        if (is_loop(unit, &all[i]))
            note_loop(unit, statements, i, depth + 1);
}

void note_loop_nest(const struct unit *unit, const statement_list *statements, size_t index)
{
    if (wants_loop_notes())
        note_loop(unit, statements, index, 0);
}
