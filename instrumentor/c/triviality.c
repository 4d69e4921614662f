#include "instrumentor/c/triviality.h"

#include <string.h>

#include "instrumentor/c/lexer.h"
#include "instrumentor/c/library_calls.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/c/work.h"

enum {
    MOST_TRIVIAL_STATEMENTS = 2,
    MOST_TRIVIAL_OPERATIONS = 3
};

static bool is_tiny(const struct unit *unit, const struct routine *routine)
{
    unsigned statements = 0, operations = 0;
    bool is_free = false; /* the statement makes no code, or only a check */
    FOR_EACH_OWN_TOKEN (token, unit, inside_of(routine)) {
        const char *at = unit->code + token.start;
        if (token_is(unit, token, "for while goto new delete"))
            return false;
        is_free |= token_is(unit, token, "typedef using static_assert enum __assert_fail");
        operations += !is_free && strchr("+-*/%^", *at) && at[1] != '>' && at[1] != *at;
        statements += !is_free && *at == ';' && !follows(unit, token.start, ";");
        is_free &= *at != ';';
    }
    return statements <= MOST_TRIVIAL_STATEMENTS && operations <= MOST_TRIVIAL_OPERATIONS;
}

struct search {
    const struct unit *unit;
    const struct routine *routine;
    bool may_take_time;
};

/* A header relies on nothing that only this file may have. */
static bool may_rely_on(const struct search *search, const struct routine *callee)
{
    return !is_in_header(search->unit, search->routine) || is_in_header(search->unit, callee);
}

/* In a template. Whichever routine of the user's it turns out to be has a probe if it needs one. */
static bool is_light_dependent_call(const struct search *search, CXCursor call)
{
    const struct unit *unit = search->unit;
    struct span callee = span_of(first_child(call)), name = {0};
    enum CXCursorKind named = clang_getCursorKind(clang_getCursorReferenced(first_child(call)));
    if (!clang_isExpression(clang_getCursorKind(first_child(call))) || named == CXCursor_ParmDecl ||
        named == CXCursor_VarDecl || named == CXCursor_FieldDecl ||
        !token_is(unit, next_token(unit, callee.end), "("))
        return true; /* an operator, a conversion or a functor */
    FOR_EACH_OWN_TOKEN (token, unit, callee)
        name = is_called_name(unit, token) ? token : name;
    struct routine_matches namesakes = routines_named(unit, name);
    FOR_EACH (routine, namesakes)
        if (may_rely_on(search, *routine))
            return true;
    char *text = span_text(unit, name);
    bool is_light = !name.end || is_cheap_name(text);
    free(text);
    return is_light;
}

static bool is_light_call(const struct search *search, CXCursor call)
{
    const struct unit *unit = search->unit;
    CXCursor callee = clang_getCursorReferenced(call);
    enum CXCursorKind kind = clang_getCursorKind(callee);
    if (kind != CXCursor_FunctionDecl && kind != CXCursor_CXXMethod &&
        kind != CXCursor_Constructor && kind != CXCursor_ConversionFunction)
        return unit->is_cxx &&
               clang_getPointeeType(clang_getCanonicalType(clang_getCursorType(first_child(call))))
                       .kind != CXType_FunctionProto &&
               is_light_dependent_call(search, call);
    const struct routine *routine = routine_declared_by(unit, callee);
    if (clang_CXXMethod_isVirtual(callee))
        return false;
    if (routine)
        return may_rely_on(search, routine) && routine->work < WORK_ALWAYS &&
               !routine->is_never_inlined;
    return kind != CXCursor_FunctionDecl &&
                   !unit_is_system(unit, offset_of(clang_getCursorLocation(callee)))
               ? clang_CXXMethod_isDefaulted(callee)
               : is_cheap_library_call(call, callee);
}

static enum CXChildVisitResult check_call(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct search *search = data;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    if (is_nested_routine(cursor) || kind == CXCursor_UnaryExpr || kind == CXCursor_ParmDecl ||
        kind == CXCursor_StaticAssert || kind == CXCursor_TypedefDecl ||
        kind == CXCursor_TypeAliasDecl || kind == CXCursor_CXXThrowExpr)
        return CXChildVisit_Continue;
    search->may_take_time = kind == CXCursor_CallExpr && !is_light_call(search, cursor);
    return search->may_take_time ? CXChildVisit_Break : CXChildVisit_Recurse;
}

bool is_trivial(const struct unit *unit, const struct routine *routine)
{
    if (routine->is_recursive || routine->is_never_inlined || !is_tiny(unit, routine))
        return false;
    if (clang_Cursor_isNull(routine->cursor) ||
        unit_has_error_in(unit, (struct span){routine->head.start, routine->body.end}) ||
        has_openmp_construct(unit, routine->body))
        return routine->work == WORK_NEVER;
    struct search search = {unit, routine, false};
    clang_visitChildren(routine->is_lambda ? body_of(routine->cursor) : routine->cursor, check_call,
                        &search);
    /* What a template's call means may differ from file to file, and its work with it. */
    return !search.may_take_time && (routine->work < WORK_ALWAYS || is_in_header(unit, routine));
}
