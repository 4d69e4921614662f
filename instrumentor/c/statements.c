#include "instrumentor/c/statements.h"

#include <string.h>

#include "instrumentor/c/lexer.h"
#include "instrumentor/c/routines.h"

/* Each `else if` is a level. Deeper code is not looked into. */
enum {
    DEEPEST_STATEMENT = 10000
};

struct parser {
    const struct unit *unit;
    statement_list list;
    size_t at;
    unsigned depth;
};

static void parse(struct parser *parser, size_t parent);

static struct span peek(const struct parser *parser)
{
    return next_token(parser->unit, parser->at);
}

static bool accept(struct parser *parser, const char *words)
{
    struct span token = peek(parser);
    bool is_there = token_is(parser->unit, token, words);
    parser->at = is_there ? token.end : parser->at;
    return is_there;
}

static bool is_at_block_end(const struct parser *parser)
{
    struct span token = peek(parser);
    return token.start >= parser->unit->size || parser->unit->code[token.start] == '}';
}

static void skip_parentheses(struct parser *parser)
{
    struct span token = peek(parser);
    if (token_is(parser->unit, token, "("))
        parser->at = skip_brackets(parser->unit, token.start);
}

/* body := label... statement */
static void parse_body(struct parser *parser, size_t parent)
{
    for (bool is_label = true; is_label && !is_at_block_end(parser);) {
        size_t index = parser->list.count;
        parse(parser, parent);
        enum statement_kind kind = parser->list.items[index].kind;
        is_label = kind == STATEMENT_LABEL || kind == STATEMENT_CASE;
    }
}

static bool is_lone_colon(const struct unit *unit, struct span token)
{
    const char *at = unit->code + token.start;
    return *at == ':' && at[1] != ':' && at[-1] != ':';
}

/* Up to the semicolon, or a case's colon. The blocks of statement expressions are its parts. */
static void parse_simple(struct parser *parser, size_t index, bool is_case)
{
    const struct unit *unit = parser->unit;
    int depth = 0, questions = 0;
    for (char previous = '\0'; parser->at < unit->size;) {
        struct span token = next_own_token(unit, parser->at);
        bool is_routine = token.end > token.start + 1 && unit->code[token.start] == '{';
        char first = (char)(is_routine ? ' ' : unit->code[token.start]);
        if (first == '}' && !depth)
            return;
        if (first == '{' && previous == '(' && parser->depth < DEEPEST_STATEMENT &&
            span_has_token(unit, (struct span){token.start, skip_brackets(unit, token.start)},
                           ";")) {
            parse(parser, index);
            previous = '}';
            continue;
        }
        parser->at = token.end;
        depth += (first == '(' || first == '[' || first == '{') -
                 (depth && (first == ')' || first == ']' || first == '}'));
        questions += first == '?';
        if (!depth && (first == ';' || (is_routine && !unit->is_cxx)))
            return;
        if (is_case && is_lone_colon(unit, token) && !questions--)
            return;
        previous = first;
    }
}

static enum statement_kind parse_parts(struct parser *parser, size_t index)
{
    const struct unit *unit = parser->unit;
    while (starts_with(unit->code + peek(parser).start, "[["))
        parser->at = skip_brackets(unit, peek(parser).start);
    struct span first = peek(parser);
    if (accept(parser, "{")) {
        while (!is_at_block_end(parser))
            parse(parser, index);
        accept(parser, "}");
        return STATEMENT_BLOCK;
    }
    if (accept(parser, "if")) {
        accept(parser, "constexpr !");
        accept(parser, "consteval");
        skip_parentheses(parser);
        parse_body(parser, index);
        if (accept(parser, "else"))
            parse_body(parser, index);
        return STATEMENT_IF;
    }
    if (accept(parser, "for while switch")) {
        skip_parentheses(parser);
        parse_body(parser, index);
        return token_is(unit, first, "switch") ? STATEMENT_SWITCH : STATEMENT_LOOP;
    }
    if (accept(parser, "do")) {
        parse_body(parser, index);
        accept(parser, "while");
        skip_parentheses(parser);
        accept(parser, ";");
        return STATEMENT_DO;
    }
    if (unit->is_cxx && accept(parser, "try")) {
        do {
            skip_parentheses(parser);
            parse_body(parser, index);
        } while (accept(parser, "catch"));
        return STATEMENT_TRY;
    }
    bool is_case = token_is(unit, first, "case default");
    struct span second = next_token(unit, first.end);
    if (!is_case && token_is_name(unit, first) && is_lone_colon(unit, second)) {
        parser->at = second.end;
        return STATEMENT_LABEL;
    }
    parse_simple(parser, index, is_case);
    return is_case ? STATEMENT_CASE : STATEMENT_OTHER;
}

static void parse(struct parser *parser, size_t parent)
{
    size_t index = parser->list.count;
    APPEND(parser->list, (struct statement){.span.start = peek(parser).start, .parent = parent});
    enum statement_kind kind = STATEMENT_OTHER;
    if (++parser->depth < DEEPEST_STATEMENT)
        kind = parse_parts(parser, index);
    else
        parse_simple(parser, index, false);
    parser->depth--;
    struct statement *statement = &parser->list.items[index];
    statement->kind = kind;
    statement->span.end = parser->at;
    statement->after = parser->list.count;
}

statement_list parse_statement(const struct unit *unit, size_t offset)
{
    struct parser parser = {.unit = unit, .at = offset};
    parse(&parser, 0);
    return parser.list;
}

/* Is the label named in the body anywhere outside `span`? */
static bool is_named_outside(const struct unit *unit, struct span body, struct span span,
                             struct span label)
{
    size_t length = label.end - label.start;
    for (const char *at = unit->code + body.start;
         (at = memmem(at, (size_t)(unit->code + body.end - at), unit->code + label.start, length));
         at += length) {
        size_t offset = (size_t)(at - unit->code);
        bool is_whole = next_token(unit, offset).end == offset + length &&
                        !token_is_name(unit, (struct span){offset - 1, offset});
        if (is_whole && (!span_holds(span, offset) || at[-1] == '&'))
            return true;
    }
    return false;
}

bool has_side_doors(const struct unit *unit, const statement_list *statements, size_t first,
                    size_t after)
{
    const struct statement *all = statements->items;
    struct span span = all[first].span;
    for (size_t i = first; i < after; i = all[i].after)
        span.end = all[i].span.end;
    for (size_t i = first; i < after; i++) {
        struct span word = next_token(unit, all[i].span.start);
        if (all[i].kind == STATEMENT_LABEL && is_named_outside(unit, all->span, span, word))
            return true;
        if (token_is(unit, word, "goto") && token_is(unit, next_token(unit, word.end), "*"))
            return true;
        if (token_is(unit, word, "asm __asm __asm__") && span_has_token(unit, all[i].span, "goto"))
            return true;
        size_t owner = i;
        while (all[i].kind == STATEMENT_CASE && owner && all[owner].kind != STATEMENT_SWITCH)
            owner = all[owner].parent;
        if (owner < first)
            return true;
    }
    return false;
}

bool runs_once(const struct unit *unit, struct span statement)
{
    size_t end = statement.end;
    while (end > statement.start && strchr("; \t\n)", unit->code[end - 1]))
        end--;
    size_t start = end;
    while (start > statement.start && !strchr("( \t\n", unit->code[start - 1]))
        start--;
    return token_is(unit, (struct span){start, end}, "0 false") &&
           unit->code[end_of_previous_token(unit, start) - 1] == '(';
}

bool is_loop(const struct unit *unit, const struct statement *statement)
{
    return statement->kind == STATEMENT_LOOP ||
           (statement->kind == STATEMENT_DO && !runs_once(unit, statement->span));
}

static bool has_label(const struct unit *unit, const statement_list *statements, size_t loop,
                      struct span name)
{
    const struct statement *all = statements->items;
    const char *code = unit->code;
    for (size_t i = loop; i < all[loop].after; i++)
        if (all[i].kind == STATEMENT_LABEL &&
            name_length(code + all[i].span.start) == name.end - name.start &&
            !memcmp(code + all[i].span.start, code + name.start, name.end - name.start))
            return true;
    return false;
}

bool leaves_loop(const struct unit *unit, const statement_list *statements, size_t loop,
                 size_t jump)
{
    const struct statement *all = statements->items;
    struct span word = next_token(unit, all[jump].span.start);
    if (!token_is(unit, word, "break"))
        return token_is(unit, word, "return co_return") ||
               (token_is(unit, word, "goto") &&
                !has_label(unit, statements, loop, next_token(unit, word.end)));
    while (all[jump].kind != STATEMENT_LOOP && all[jump].kind != STATEMENT_DO &&
           all[jump].kind != STATEMENT_SWITCH)
        jump = all[jump].parent;
    return jump == loop;
}
