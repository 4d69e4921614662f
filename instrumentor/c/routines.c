#include "instrumentor/c/routines.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/lexer.h"
#include "instrumentor/c/names.h"

static enum CXChildVisitResult keep_body(CXCursor child, CXCursor parent, CXClientData body)
{
    (void)parent;
    enum CXCursorKind kind = clang_getCursorKind(child);
    if (kind == CXCursor_CompoundStmt || kind == CXCursor_CXXTryStmt)
        *(CXCursor *)body = child;
    return CXChildVisit_Continue;
}

CXCursor body_of(CXCursor routine)
{
    CXCursor body = clang_getNullCursor();
    clang_visitChildren(routine, keep_body, &body);
    return body;
}

static struct span braces_of(CXCursor body)
{
    return span_of(clang_getCursorKind(body) == CXCursor_CXXTryStmt ? first_child(body) : body);
}

static bool is_function(enum CXCursorKind kind)
{
    return kind == CXCursor_FunctionDecl || kind == CXCursor_FunctionTemplate ||
           kind == CXCursor_CXXMethod || kind == CXCursor_Constructor ||
           kind == CXCursor_Destructor || kind == CXCursor_ConversionFunction;
}

bool is_nested_routine(CXCursor cursor)
{
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    return is_function(kind) || kind == CXCursor_LambdaExpr || kind == CXCursor_StructDecl ||
           kind == CXCursor_ClassDecl || kind == CXCursor_UnionDecl;
}

static void add_routine(struct unit *unit, CXCursor cursor, size_t name_offset)
{
    CXCursor body = body_of(cursor);
    if (clang_Cursor_isNull(body))
        return;
    struct routine routine = {.name_offset = name_offset,
                              .body = braces_of(body),
                              .cursor = cursor,
                              .is_lambda = clang_getCursorKind(cursor) == CXCursor_LambdaExpr};
    /* A defaulted member has a body but no braces; after an error libclang may misplace the end. */
    if (unit->code[routine.body.start] == '{' && unit_has_error_in(unit, routine.body))
        routine.body.end = skip_brackets(unit, routine.body.start);
    else if (unit->code[routine.body.start] != '{' &&
             !starts_with(unit->code + routine.body.start, "<%"))
        return;
    if (clang_getCursorKind(body) == CXCursor_CXXTryStmt)
        routine.try_block = span_of(body);
    size_t start = span_of(cursor).start;
    routine.head = (struct span){routine.is_lambda ? start : start_of_declaration(unit, start),
                                 routine.body.start};
    /* After an error, libclang may take the braces of a requires-expression for the body. */
    if (!routine.is_lambda && token_is(unit, next_token(unit, routine.body.end), "{ & |") &&
        span_has_token(unit, routine.head, "requires"))
        return;
    name_routine(unit, &routine);
    APPEND(unit->routines, routine);
}

/* What gcc_traits.hpp declares has the offsets of another text. */
static bool is_stand_in(CXCursor cursor, CXCursor parent)
{
    return clang_getCursorKind(parent) == CXCursor_TranslationUnit &&
           clang_getCursorKind(cursor) == CXCursor_Namespace &&
           clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct unit *unit = data;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    if (!clang_isDeclaration(kind) && kind != CXCursor_LambdaExpr)
        return CXChildVisit_Recurse;
    size_t offset = offset_of(clang_getCursorLocation(cursor));
    if (unit_is_system(unit, offset) || is_stand_in(cursor, parent))
        return CXChildVisit_Continue;
    if (is_function(kind) || kind == CXCursor_LambdaExpr)
        add_routine(unit, cursor, offset);
    return unit->is_cxx ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static int by_body(const void *left, const void *right)
{
    size_t a = ((const struct routine *)left)->body.start;
    size_t b = ((const struct routine *)right)->body.start;
    return COMPARE(a, b);
}

/* libclang visits some code twice, such as a class that is defined within a declaration. */
static void sort_routines(struct unit *unit)
{
    if (!unit->routines.count)
        return;
    qsort(unit->routines.items, unit->routines.count, sizeof *unit->routines.items, by_body);
    struct routine *last = unit->routines.items;
    FOR_EACH (routine, unit->routines)
        if (routine->body.start != last->body.start)
            *++last = *routine;
    unit->routines.count = (size_t)(last - unit->routines.items) + 1;
}

static int by_name(const void *left, const void *right)
{
    return strcmp((*(struct routine *const *)left)->short_name,
                  (*(struct routine *const *)right)->short_name);
}

void find_routines(struct unit *unit)
{
    clang_visitChildren(clang_getTranslationUnitCursor(unit->parsed), visit, unit);
    sort_routines(unit);
}

void index_routines(struct unit *unit)
{
    sort_routines(unit);
    FOR_EACH (routine, unit->routines) {
        routine->is_main = !strcmp(routine->qualified_name, "main");
        routine->is_constexpr = unit->is_cxx && span_has_token(unit, routine->head, "constexpr");
        routine->is_inline =
            span_has_token(unit, (struct span){routine->head.start, routine->name_offset},
                           "inline __inline __inline__");
        APPEND(unit->routines_by_name, routine);
    }
    if (unit->routines.count)
        qsort(unit->routines_by_name.items, unit->routines.count, sizeof(struct routine *),
              by_name);
}

struct routine *routine_at(const struct unit *unit, size_t offset)
{
    struct routine wanted;
    wanted.body.start = offset;
    return unit->routines.count ? bsearch(&wanted, unit->routines.items, unit->routines.count,
                                          sizeof wanted, by_body)
                                : NULL;
}

struct routine *routine_declared_by(const struct unit *unit, CXCursor declaration)
{
    for (; is_function(clang_getCursorKind(declaration));
         declaration = clang_getSpecializedCursorTemplate(declaration)) {
        CXCursor definition = clang_getCursorDefinition(declaration);
        CXCursor body = clang_Cursor_isNull(definition) ? definition : body_of(definition);
        if (!clang_Cursor_isNull(body))
            return routine_at(unit, braces_of(body).start);
    }
    return NULL;
}

static int compare_name(const struct unit *unit, struct span token, const struct routine *routine)
{
    size_t length = token.end - token.start;
    int order = strncmp(unit->code + token.start, routine->short_name, length);
    return order ? order : -!!routine->short_name[length];
}

struct routine_matches routines_named(const struct unit *unit, struct span token)
{
    struct routine **all = unit->routines_by_name.items;
    size_t count = unit->routines_by_name.count;
    size_t first = COUNT_WHILE(i, count, compare_name(unit, token, all[i]) > 0);
    if (first == count || compare_name(unit, token, all[first]))
        return (struct routine_matches){0};
    return (struct routine_matches){
        all + first, COUNT_WHILE(i, count - first, !compare_name(unit, token, all[first + i]))};
}

struct span next_own_token(const struct unit *unit, size_t offset)
{
    struct span token = next_token(unit, offset);
    const struct routine *nested =
        unit->code[token.start] == '{' ? routine_at(unit, token.start) : NULL;
    return nested ? nested->body : token;
}

struct span inside_of(const struct routine *routine)
{
    return (struct span){routine->body.start + 1, routine->body.end};
}

const char *file_of(const struct unit *unit, const struct routine *routine)
{
    return line_at(unit, routine->name_offset)->file;
}

bool is_in_header(const struct unit *unit, const struct routine *routine)
{
    return strcmp(file_of(unit, routine), line_at(unit, unit->size)->file) != 0;
}

static bool lists_attribute(const struct unit *unit, struct span head, const char *names)
{
    FOR_EACH_TOKEN (token, unit, head) {
        struct span list = {token.end, token.end};
        if (token_is(unit, token, "__attribute__ __attribute"))
            list.end = skip_brackets(unit, token.end);
        else if (starts_with(unit->code + token.start, "[["))
            list.end = skip_brackets(unit, token.start);
        if (span_has_token(unit, list, names))
            return true;
    }
    return false;
}

bool has_attribute(const struct unit *unit, const struct routine *routine, const char *names)
{
    if (lists_attribute(unit, routine->head, names))
        return true;
    if (routine->is_lambda || clang_Cursor_isNull(routine->cursor))
        return false;
    struct span first = span_of(clang_getCanonicalCursor(routine->cursor));
    return first.end <= routine->head.start && lists_attribute(unit, first, names);
}

size_t start_of_initialisers(const struct unit *unit, const struct routine *routine)
{
    for (struct span token = next_token(unit, routine->name_offset);
         token.start < routine->body.start; token = next_token(unit, token.end)) {
        if (token_is(unit, token, "( ["))
            token.end = skip_brackets(unit, token.start);
        else if (starts_with(unit->code + token.start, "::"))
            token.end++;
        else if (token_is(unit, token, ":"))
            return token.end;
    }
    return 0;
}
