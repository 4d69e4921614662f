#include "instrumentor/c/routines.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/lexer.h"
#include "instrumentor/c/triviality.h"

#define RESUMING_CALLS "setjmp _setjmp sigsetjmp __sigsetjmp swapcontext getcontext"
#define NOT_ROUTINE_NAMES                                             \
    "if for while switch __attribute__ __attribute _Alignas alignas " \
    "typeof __typeof __typeof__ _Atomic sizeof return else do"

static enum CXChildVisitResult keep_body(CXCursor child, CXCursor parent, CXClientData body)
{
    (void)parent;
    if (clang_getCursorKind(child) == CXCursor_CompoundStmt)
        *(CXCursor *)body = child;
    return CXChildVisit_Continue;
}

CXCursor body_of(CXCursor routine)
{
    CXCursor body = clang_getNullCursor();
    clang_visitChildren(routine, keep_body, &body);
    return body;
}

/* An ifunc resolver runs before thread-local storage exists. */
static bool is_resolver(const struct unit *unit, const char *name)
{
    char *quoted = format_text("\"%s\"", name);
    bool found = false;
    for (const char *at = unit->code; !found && (at = strstr(at, "ifunc")); at++) {
        struct span opening = next_token(unit, next_token(unit, (size_t)(at - unit->code)).end);
        found =
            token_is(unit, opening, "(") && token_is(unit, next_token(unit, opening.end), quoted);
    }
    free(quoted);
    return found;
}

static void find_resumptions(const struct unit *unit, struct routine *routine)
{
    struct span previous = {0};
    for (struct span token = next_token(unit, routine->body.start); token.end < routine->body.end;
         previous = token, token = next_token(unit, token.end)) {
        if (!token_is(unit, token, RESUMING_CALLS) || token_is(unit, previous, ". > : int"))
            continue;
        struct span opening = next_token(unit, token.end);
        if (token_is(unit, opening, "("))
            APPEND(routine->resumptions,
                   (struct span){token.start, skip_brackets(unit, opening.start)});
    }
}

/* `start` is where its declaration begins. */
static void add_routine(struct unit *unit, struct routine routine, size_t start, bool has_resolvers)
{
    struct span head = {start, routine.body.start};
    if (span_has_token(unit, head,
                       "naked __naked__ no_instrument_function __no_instrument_function__ "
                       "interrupt __interrupt__") ||
        span_has_token(unit, routine.body, "musttail __musttail__") ||
        (has_resolvers && is_resolver(unit, routine.name))) {
        free(routine.name);
        return;
    }
    routine.is_main = !strcmp(routine.name, "main");
    routine.is_trivial = !routine.is_main && !clang_Cursor_isNull(routine.cursor) &&
                         is_trivial(unit, routine.cursor);
    find_resumptions(unit, &routine);
    APPEND(unit->routines, routine);
}

struct search {
    struct unit *unit;
    bool has_resolvers;
};

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    const struct search *search = data;
    struct unit *unit = search->unit;
    if (clang_getCursorKind(cursor) != CXCursor_FunctionDecl)
        return CXChildVisit_Continue;
    size_t name_offset = offset_of(clang_getCursorLocation(cursor));
    if (unit_is_system(unit, name_offset) || !clang_isCursorDefinition(cursor))
        return CXChildVisit_Continue;
    CXCursor body = body_of(cursor);
    struct routine routine = {.name_offset = name_offset, .body = span_of(body), .cursor = cursor};
    if (!clang_Cursor_isNull(body) && strchr("{<", unit->code[routine.body.start])) {
        routine.name = take_string(clang_getCursorSpelling(cursor));
        add_routine(unit, routine, span_of(cursor).start, search->has_resolvers);
    }
    return CXChildVisit_Continue;
}

/* Finds what libclang dropped as an error, such as gcc's nested functions. In C,
   name "(" ... ")" "{" can only be a definition. */
static void recover_routines(const struct search *search)
{
    struct unit *unit = search->unit;
    size_t known = 0, known_count = unit->routines.count, declaration = 0;
    for (struct span name = next_token(unit, 0); name.start < unit->size;
         name = next_token(unit, name.end)) {
        if (token_is(unit, name, "; { }"))
            declaration = name.end;
        struct span opening = next_token(unit, name.end);
        if (!token_is(unit, opening, "(") || !token_is_name(unit, name) ||
            token_is(unit, name, NOT_ROUTINE_NAMES) || unit_is_system(unit, name.start))
            continue;
        struct span brace = next_token(unit, skip_brackets(unit, opening.start));
        if (!token_is(unit, brace, "{"))
            continue;
        while (known < known_count && unit->routines.items[known].body.start < brace.start)
            known++;
        if (known < known_count && unit->routines.items[known].body.start == brace.start)
            continue;
        struct routine routine = {
            .name = must(strndup(unit->code + name.start, name.end - name.start)),
            .name_offset = name.start,
            .body = {brace.start, skip_brackets(unit, brace.start)},
            .cursor = clang_getNullCursor(),
        };
        add_routine(unit, routine, declaration, search->has_resolvers);
    }
}

void find_routines(struct unit *unit)
{
    struct search search = {unit, strstr(unit->code, "ifunc")};
    clang_visitChildren(clang_getTranslationUnitCursor(unit->parsed), visit, &search);
    if (unit->errors.count && !unit->is_cxx)
        recover_routines(&search);
}
