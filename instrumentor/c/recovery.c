#include "instrumentor/c/recovery.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/lexer.h"
#include "instrumentor/c/names.h"
#include "instrumentor/c/routines.h"

#define NOT_C_NAMES                                                   \
    "if for while switch __attribute__ __attribute _Alignas alignas " \
    "typeof __typeof __typeof__ _Atomic sizeof return else do __extension__"
#define NOT_CXX_NAMES "catch constexpr decltype __decltype noexcept throw requires new operator"

/* A requires-expression within the clause has braces of its own. */
static struct span skip_requires_clause(const struct unit *unit, struct span keyword)
{
    struct span token = next_token(unit, keyword.end);
    for (bool in_expression = false; token.start < unit->size;
         token = next_token(unit, token.end)) {
        if (token_is(unit, token, "; }") || (token_is(unit, token, "{") && !in_expression))
            break;
        in_expression =
            token_is(unit, token, "requires") || (in_expression && token_is(unit, token, "("));
        if (token_is(unit, token, "( {"))
            token.end = skip_brackets(unit, token.start);
    }
    return token;
}

/* Skips what may stand between a C++ routine's parameters and its body. */
static struct span skip_qualifiers(const struct unit *unit, struct span token)
{
    bool in_type = false;
    for (int angles = 0; token.start < unit->size; token = next_token(unit, token.end)) {
        in_type |= starts_with(unit->code + token.start, "->");
        angles += token_is(unit, token, "<") - (angles && token_is(unit, token, ">"));
        if (token_is(unit, token, "noexcept throw decltype __attribute__")) {
            struct span opening = next_token(unit, token.end);
            if (token_is(unit, opening, "("))
                token.end = skip_brackets(unit, opening.start);
        } else if (token_is(unit, token, "requires")) {
            return skip_requires_clause(unit, token);
        } else if (token_is(unit, token, "{ } ; = ( ) [ ]") ||
                   (!angles && token_is(unit, token, ",")) ||
                   (!in_type &&
                    !token_is(unit, token, "const volatile & override final mutable constexpr"))) {
            break;
        }
    }
    return token;
}

/* function := name "(" ... ")" qualifier... "{". Returns its brace, or another token. */
static struct span function_brace(const struct unit *unit, struct span previous, struct span name)
{
    struct span opening = next_token(unit, name.end);
    if (!token_is(unit, opening, "(") || token_is(unit, name, NOT_C_NAMES))
        return name;
    struct span after = next_token(unit, skip_brackets(unit, opening.start));
    if (!unit->is_cxx)
        return after;
    bool is_initialiser = token_is(unit, previous, ", requires") ||
                          (token_is(unit, previous, ":") && unit->code[previous.start - 1] != ':');
    return is_initialiser || token_is(unit, name, NOT_CXX_NAMES) ? name
                                                                 : skip_qualifiers(unit, after);
}

/* lambda := "[" ... "]" ["<" ... ">"] ["(" ... ")"] qualifier... "{", where no operand precedes */
static struct span lambda_brace(const struct unit *unit, struct span previous, struct span bracket)
{
    if (!token_is(unit, previous, "( , = { } ; ? : | + < return co_return co_yield") ||
        unit->code[bracket.end] == '[')
        return bracket;
    struct span token = next_token(unit, skip_brackets(unit, bracket.start));
    if (token_is(unit, token, "<"))
        while (token.start < unit->size && !token_is(unit, token, "( ) ; { }"))
            token = next_token(unit, token.end);
    if (token_is(unit, token, "("))
        token = next_token(unit, skip_brackets(unit, token.start));
    return skip_qualifiers(unit, token);
}

void recover_routines(struct unit *unit)
{
    LIST_OF(struct routine) found = {0};
    struct span previous = {0};
    size_t declaration = 0;
    for (struct span token = next_token(unit, 0); token.start < unit->size;
         previous = token, token = next_token(unit, token.end)) {
        const struct source_line *line = line_at(unit, token.start);
        if (line->is_system) {
            while (line + 1 < unit->map.lines.items + unit->map.lines.count && line[1].is_system)
                line++;
            declaration = token.end = line->offset + strcspn(unit->code + line->offset, "\n");
            continue;
        }
        if (token_is(unit, token, "; { }"))
            declaration = token.end;
        bool is_lambda = unit->is_cxx && token_is(unit, token, "[");
        struct span brace = is_lambda                    ? lambda_brace(unit, previous, token)
                            : token_is_name(unit, token) ? function_brace(unit, previous, token)
                                                         : previous;
        if (brace.start <= token.start || !token_is(unit, brace, "{") ||
            routine_at(unit, brace.start))
            continue;
        struct routine routine = {
            .name_offset = token.start,
            .head = {is_lambda ? token.start : declaration, brace.start},
            .body = {brace.start, skip_brackets(unit, brace.start)},
            .cursor = clang_getNullCursor(),
            .is_lambda = is_lambda,
        };
        name_recovered_routine(unit, &routine, is_lambda ? NULL : span_text(unit, token));
        APPEND(found, routine);
    }
    FOR_EACH (routine, found)
        APPEND(unit->routines, *routine);
    free(found.items);
}
