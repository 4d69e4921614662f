#include "instrumentor/c/trips.h"

#include <string.h>

#include "instrumentor/c/containers.h"
#include "instrumentor/c/lexer.h"
#include "instrumentor/c/routines.h"

static bool is_small_number(const struct unit *unit, struct span token)
{
    return isdigit((unsigned char)unit->code[token.start]) &&
           strtoul(unit->code + token.start, NULL, 0) <= MOST_SHORT_TRIPS;
}

/* Does the call whose arguments open at `offset` give this one as a small number? */
static bool passes_small_number(const struct unit *unit, size_t offset, int position)
{
    struct span token = next_token(unit, offset);
    if (!token_is(unit, token, "("))
        return false;
    while (position > 0) {
        token = next_token(unit, token.end);
        if (token_is(unit, token, "( [ {"))
            token.end = skip_brackets(unit, token.start);
        else if (token_is(unit, token, ") ;") || token.start == token.end)
            return false;
        position -= token_is(unit, token, ",");
    }
    token = next_token(unit, token.end);
    return is_small_number(unit, token) && token_is(unit, next_token(unit, token.end), ", )");
}

static bool is_given_small_number(const struct unit *unit, const struct routine *routine,
                                  CXCursor parameter)
{
    int position = clang_Cursor_getNumArguments(routine->cursor);
    while (position-- > 0 &&
           !clang_equalCursors(parameter,
                               clang_Cursor_getArgument(routine->cursor, (unsigned)position)))
        ;
    FOR_EACH (call, routine->mentions)
        if (position >= 0 && passes_small_number(unit, *call, position))
            return true;
    return false;
}

static enum work work_of_name(const struct unit *unit, const struct routine *routine,
                              struct span name)
{
    const char *next = unit->code + next_token(unit, name.end).start;
    if (starts_with(next, "::") || token_is(unit, name, "int unsigned long size_t this"))
        return WORK_NEVER;
    if (*next == '(') {
        struct routine_matches named = routines_named(unit, name);
        return named.count && named.items[0]->is_constexpr ? WORK_SOMETIMES : WORK_ALWAYS;
    }
    CXCursor use = cursor_at(unit, name.start), declaration = clang_getCursorReferenced(use);
    enum CXCursorKind kind = clang_getCursorKind(declaration);
    if (kind == CXCursor_ParmDecl)
        return is_given_small_number(unit, routine, declaration) ? WORK_SOMETIMES : WORK_ALWAYS;
    unsigned long long value;
    if (clang_isExpression(clang_getCursorKind(use)) && evaluate_integer(use, &value))
        return value <= MOST_SHORT_TRIPS ? WORK_NEVER : WORK_ALWAYS;
    bool is_static_constant = kind == CXCursor_VarDecl &&
                              clang_Cursor_getStorageClass(declaration) == CX_SC_Static &&
                              clang_isConstQualifiedType(clang_getCursorType(declaration));
    return kind == CXCursor_NonTypeTemplateParameter || kind == CXCursor_EnumConstantDecl ||
                   is_static_constant ||
                   (follows(unit, name.start, "::") && kind != CXCursor_VarDecl)
               ? WORK_SOMETIMES
               : WORK_ALWAYS;
}

static enum work work_of_bound(const struct unit *unit, const struct routine *routine,
                               struct span bound)
{
    enum work work = WORK_NEVER;
    for (struct span token = next_token(unit, bound.start);
         token.start < bound.end && work < WORK_ALWAYS; token = next_token(unit, token.end)) {
        if (token_is_name(unit, token))
            work = more_work(work, work_of_name(unit, routine, token));
        else if (is_name_character(unit->code[token.start]) ? !is_small_number(unit, token)
                                                            : token_is(unit, token, "< &"))
            work = WORK_ALWAYS;
    }
    return work;
}

/* for (x : array) */
static enum work work_of_range(const struct unit *unit, struct span header)
{
    size_t end = end_of_previous_token(unit, header.end - 1), start = end;
    while (start > header.start && is_name_character(unit->code[start - 1]))
        start--;
    CXType type = type_at(unit, start);
    if (start == end || !holds_its_elements(type))
        return WORK_ALWAYS;
    long long size = clang_Type_getSizeOf(type),
              element = size > 0 ? clang_Type_getSizeOf(element_of(type)) : 0;
    return element <= 0                         ? WORK_SOMETIMES
           : size / element <= MOST_SHORT_TRIPS ? WORK_NEVER
                                                : WORK_ALWAYS;
}

/* for (i = FIRST; i < BOUND; ...) or for (i = BOUND; i > LAST; ...) */
static enum work work_of_trips(const struct unit *unit, const struct routine *routine,
                               size_t offset)
{
    struct span keyword = next_token(unit, offset);
    if (!token_is(unit, keyword, "for"))
        return WORK_ALWAYS;
    struct span header = {keyword.end, skip_brackets(unit, keyword.end)};
    const char *code = unit->code, *end = code + header.end;
    const char *first = memchr(code + header.start, ';', header.end - header.start);
    const char *second = first ? memchr(first + 1, ';', (size_t)(end - first - 1)) : NULL;
    if (!second)
        return work_of_range(unit, header);
    struct span relation = next_token(unit, next_token(unit, (size_t)(first + 1 - code)).end);
    const char *sign = memchr(code + header.start, '=', (size_t)(first - code) - header.start);
    if (!sign || !token_is(unit, relation, "< > !"))
        return WORK_ALWAYS;
    bool counts_down = code[relation.start] == '>';
    return work_of_bound(unit, routine,
                         counts_down ? (struct span){(size_t)(sign - code), (size_t)(first - code)}
                                     : (struct span){relation.end, (size_t)(second - code)});
}

bool may_be_short(const struct unit *unit, const struct routine *routine, size_t offset)
{
    return work_of_trips(unit, routine, offset) < WORK_ALWAYS;
}

bool is_surely_short(const struct unit *unit, const struct routine *routine, size_t offset)
{
    return work_of_trips(unit, routine, offset) == WORK_NEVER;
}
