#include "instrumentor/c/short_loops.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/containers.h"
#include "instrumentor/c/lexer.h"

static bool is_class_scope(CXCursor scope)
{
    enum CXCursorKind kind = clang_getCursorKind(scope);
    return kind == CXCursor_StructDecl || kind == CXCursor_ClassDecl ||
           kind == CXCursor_ClassTemplate || kind == CXCursor_ClassTemplatePartialSpecialization;
}

/* What a name declares, if the expression is only that name; else a null cursor. */
static CXCursor named_by(const struct unit *unit, CXCursor expression)
{
    struct span span = span_of(expression);
    return next_token(unit, span.start).end == span.end ? clang_getCursorReferenced(expression)
                                                        : clang_getNullCursor();
}

static struct short_loop of_trips(unsigned long long trips)
{
    return (struct short_loop){trips <= MOST_UNROLLED_TRIPS ? (unsigned)trips : 0, NULL};
}

static enum CXChildVisitResult keep_bound(CXCursor part, CXCursor loop, CXClientData bound)
{
    if (clang_getCursorKind(part) == CXCursor_BinaryOperator &&
        span_of(part).start != span_of(last_child(loop)).start)
        *(CXCursor *)bound = last_child(part);
    return CXChildVisit_Continue;
}

/* for (i = 0; i < N; i++) */
static struct short_loop measure_counted(const struct unit *unit, CXCursor loop, struct span header)
{
    char *text = without_blanks(span_text(unit, header));
    bool counts_up = !fnmatch("for(*=0;*<*;*++*)", text, 0) && !strpbrk(text, "&|,");
    free(text);
    CXCursor bound = clang_getNullCursor();
    if (counts_up)
        clang_visitChildren(loop, keep_bound, &bound);
    if (clang_Cursor_isNull(bound))
        return of_trips(0);
    unsigned long long trips;
    if (evaluate_integer(bound, &trips))
        return of_trips(trips);
    CXCursor named = named_by(unit, bound);
    enum CXCursorKind kind = clang_getCursorKind(named);
    bool is_constant =
        kind == CXCursor_NonTypeTemplateParameter ||
        (kind == CXCursor_VarDecl && is_class_scope(clang_getCursorSemanticParent(named)) &&
         clang_isConstQualifiedType(clang_getCursorType(named)));
    return (struct short_loop){0, is_constant ? span_text(unit, span_of(bound)) : NULL};
}

/* for (x : array) */
static struct short_loop measure_range(const struct unit *unit, struct span header)
{
    size_t end = end_of_previous_token(unit, end_of_previous_token(unit, header.end) - 1),
           start = end;
    while (start > header.start && is_name_character(unit->code[start - 1]))
        start--;
    CXType type = type_at(unit, start);
    if (start == end || !holds_its_elements(type))
        return of_trips(0);
    long long size = clang_Type_getSizeOf(type),
              element = size > 0 ? clang_Type_getSizeOf(element_of(type)) : 0;
    if (element > 0)
        return of_trips((unsigned long long)(size / element));
    /* The bound is used where the body begins, so its name must mean the same there. */
    enum CXCursorKind kind = clang_getCursorKind(clang_getCursorReferenced(cursor_at(unit, start)));
    if ((kind != CXCursor_FieldDecl && kind != CXCursor_ParmDecl) || !follows(unit, start, ":") ||
        follows(unit, start, "::"))
        return of_trips(0);
    int length = (int)(end - start);
    return (struct short_loop){0, format_text("sizeof(%.*s) / sizeof(%.*s[0])", length,
                                              unit->code + start, length, unit->code + start)};
}

struct short_loop measure_loop(const struct unit *unit, const struct routine *routine,
                               CXCursor loop)
{
    struct span body = span_of(last_child(loop)), header = {span_of(loop).start, body.start};
    bool is_range = clang_getCursorKind(loop) == CXCursor_CXXForRangeStmt;
    bool is_over_parts =
        unit->is_cxx && !routine->is_lambda && (is_range || span_has_token(unit, body, "["));
    if (!routine->is_inline && !is_over_parts)
        return of_trips(0);
    struct short_loop measured =
        is_range ? measure_range(unit, header) : measure_counted(unit, loop, header);
    bool is_inline_by_habit = starts_with(routine->short_name, "operator") ||
                              is_class_scope(clang_getCursorLexicalParent(routine->cursor));
    if (!routine->is_inline && !is_inline_by_habit)
        measured.trips = 0;
    return measured;
}

/* Its unique name has "#V", a letter for the type, and the value, for each such argument. */
bool is_large_instance(CXCursor callee)
{
    char *name = take_string(clang_getCursorUSR(callee));
    bool is_large = false;
    for (const char *at = name; (at = strstr(at, "#V")) && at[2]; at++)
        is_large |= strtoul(at + 3, NULL, 10) > MOST_UNROLLED_TRIPS;
    free(name);
    return is_large;
}
