#include "instrumentor/c/merging.h"

#include <string.h>

#include "instrumentor/c/lexer.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/c/work.h"

void find_mentions(struct unit *unit)
{
    FOR_EACH (routine, unit->routines) {
        routine->is_never_inlined = has_attribute(unit, routine, "noinline __noinline__ noipa");
        FOR_EACH_OWN_TOKEN (token, unit, inside_of(routine)) {
            routine->size++;
            if (!token_is_name(unit, token) || unit->code[next_token(unit, token.end).start] != '(')
                continue;
            struct routine_matches named = routines_named(unit, token);
            if (named.count == 1 && named.items[0] != routine)
                APPEND(named.items[0]->mentions, token.end);
        }
    }
}

static void mark_callees(const struct unit *unit, struct span span, unsigned depth)
{
    FOR_EACH_OWN_TOKEN (token, unit, span) {
        struct routine_matches named = {0};
        if (is_called_name(unit, token))
            named = routines_named(unit, token);
        if (!named.count || named.items[0]->is_in_light_loop)
            continue;
        FOR_EACH (callee, named)
            (*callee)->is_in_light_loop = true;
        FOR_EACH (callee, named)
            if ((*callee)->work < WORK_ALWAYS && depth < DEEPEST_CALL)
                mark_callees(unit, inside_of(*callee), depth + 1);
    }
}

void find_calls_in_loops(struct unit *unit)
{
    FOR_EACH (routine, unit->routines) {
        if (!span_has_token(unit, routine->body, "for while"))
            continue;
        statement_list statements = parse_statement(unit, routine->body.start);
        for (size_t i = 0, body; i < statements.count; i++)
            if (is_light_loop(unit, routine, &statements, i, &body))
                mark_callees(unit, statements.items[i].span, 0);
        free(statements.items);
    }
}

bool is_declared_inline(const struct routine *routine)
{
    enum CXCursorKind scope = clang_getCursorKind(clang_getCursorLexicalParent(routine->cursor));
    return routine->is_inline || routine->is_constexpr || scope == CXCursor_StructDecl ||
           scope == CXCursor_ClassDecl || scope == CXCursor_UnionDecl ||
           scope == CXCursor_ClassTemplate ||
           scope == CXCursor_ClassTemplatePartialSpecialization ||
           (starts_with(routine->short_name, "operator") &&
            !is_name_character(routine->short_name[8]));
}

static bool is_template(const struct unit *unit, const struct routine *routine)
{
    enum CXCursorKind scope = clang_getCursorKind(clang_getCursorSemanticParent(routine->cursor));
    return unit->is_cxx && (scope == CXCursor_ClassTemplate ||
                            scope == CXCursor_ClassTemplatePartialSpecialization ||
                            span_has_token(unit, routine->head, "template"));
}

bool is_inline_by_form(const struct unit *unit, const struct routine *routine)
{
    return routine->is_inline ||
           (unit->is_cxx && (routine->is_lambda || is_declared_inline(routine) ||
                             is_in_header(unit, routine) || is_template(unit, routine)));
}

bool may_merge_into_loop(const struct unit *unit, const struct routine *routine)
{
    return routine->size <= LARGEST_MERGED && !routine->is_recursive &&
           (routine->is_in_light_loop || unit->has_lto || is_inline_by_form(unit, routine));
}

bool must_merge(const struct unit *unit, const struct routine *routine)
{
    for (const struct source_line *line = line_at(unit, routine->name_offset);
         line->offset > routine->head.start; line--)
        if (pragma_on(unit, line) && pragma_has(pragma_on(unit, line), "simd"))
            return true;
    /* The loops of an expression template are fast only once they know their operands. */
    if (routine->is_inline && (routine->size <= LARGEST_MERGED || routine->has_long_loop) &&
        !routine->is_recursive && is_template(unit, routine))
        return true;
    return has_attribute(unit, routine, "always_inline __always_inline__ simd __simd__");
}

static bool may_be_real(CXType type)
{
    type = clang_getCanonicalType(type);
    return type.kind == CXType_Float || type.kind == CXType_Double || type.kind == CXType_Complex ||
           type.kind == CXType_Vector || type.kind == CXType_Unexposed || type.kind == CXType_Auto;
}

static bool may_fuse(const struct unit *unit, const struct routine *routine)
{
    return unit->has_fma && !routine->is_never_inlined && !routine->is_recursive &&
           routine->size <= LARGEST_MERGED &&
           (routine->mentions.count || unit->has_lto || is_inline_by_form(unit, routine));
}

/* Of the expression from `offset` to its semicolon. */
static bool is_product(const struct unit *unit, size_t offset)
{
    struct span token = next_token(unit, offset);
    if (token_is(unit, token, "(") &&
        token_is(unit, next_token(unit, skip_brackets(unit, token.start)), "; )"))
        return is_product(unit, token.end);
    bool multiplies = false;
    for (size_t first = token.start; token.end > token.start && !token_is(unit, token, "; )");
         token = next_token(unit, token.end)) {
        if (token_is(unit, token, "( [ {"))
            token.end = skip_brackets(unit, token.start);
        else if (token.start > first && token_is(unit, token, "+ -") &&
                 unit->code[token.end] != '>')
            return false;
        multiplies |= token.start > first && token_is(unit, token, "*");
    }
    return multiplies;
}

/* return a * b;  or  x *= b; return x;  or  x = a * b; return x; */
bool may_fuse_result(const struct unit *unit, const struct routine *routine)
{
    if (!may_fuse(unit, routine) || !may_be_real(clang_getCursorResultType(routine->cursor)))
        return false;
    bool follows_product = false;
    FOR_EACH_OWN_TOKEN (token, unit, inside_of(routine)) {
        if (token_is(unit, token, "="))
            follows_product =
                unit->code[token.start - 1] == '*' ||
                (!strchr("+-/", unit->code[token.start - 1]) && is_product(unit, token.end));
        else if (token_is(unit, token, "return") &&
                 (is_product(unit, token.end) ||
                  (follows_product &&
                   token_is(unit, next_token(unit, next_token(unit, token.end).end), ";"))))
            return true;
    }
    return false;
}

bool may_fuse_argument(const struct unit *unit, const struct routine *routine)
{
    int count = may_fuse(unit, routine) ? clang_Cursor_getNumArguments(routine->cursor) : 0;
    for (int i = 0; i < count; i++)
        if (may_be_real(
                clang_getCursorType(clang_Cursor_getArgument(routine->cursor, (unsigned)i))))
            return true;
    return false;
}

bool sets_rounding(const struct unit *unit, const struct routine *routine)
{
    return routine->size <= LARGEST_MERGED &&
           span_has_token(unit, routine->body, "fesetround _mm_setcsr");
}
