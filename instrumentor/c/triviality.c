#include "instrumentor/c/triviality.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/lexer.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/trivial.h"

/* Library routines that are a few instructions, that vectorise, or that end the program. */
#define CHEAP_CALLS                                                                          \
    "abs labs llabs abort __assert_fail __errno_location __ctype_b_loc __ctype_tolower_loc " \
    "__ctype_toupper_loc"
#define CHEAP_MATH                                                                                \
    "acos asin atan atan2 cabs cbrt ceil cimag conj copysign cos cosh creal exp exp2 fabs floor " \
    "fma fmax fmin fmod frexp hypot ldexp log log10 log2 lrint lround nearbyint pow rint round "  \
    "sin sinh sqrt tan tanh trunc"

enum {
    NOT_TRIVIAL = MOST_TRIVIAL_OPERATIONS + 1
};

struct weighing {
    const struct unit *unit;
    size_t routine_offset;
    unsigned operations;
};

static unsigned weigh(const struct unit *unit, CXCursor routine);

static bool is_cheap_library_call(const char *name)
{
    if (starts_with(name, "__builtin_"))
        return !starts_with(name, "__builtin_mem") && !starts_with(name, "__builtin_str") &&
               !starts_with(name, "__builtin___") && !ends_with(name, "jmp") &&
               !strstr(name, "printf");
    size_t length = strlen(name);
    return starts_with(name, "__atomic_") || starts_with(name, "__sync_") ||
           starts_with(name, "_mm") || is_one_of(name, length, CHEAP_CALLS " " CHEAP_MATH) ||
           (length && strchr("fl", name[length - 1]) && is_one_of(name, length - 1, CHEAP_MATH));
}

static unsigned weigh_call(const struct unit *unit, CXCursor call)
{
    CXCursor callee = clang_getCursorReferenced(call);
    if (clang_getCursorKind(callee) != CXCursor_FunctionDecl)
        return NOT_TRIVIAL;
    CXCursor definition = clang_getCursorDefinition(callee);
    bool is_users = !clang_Cursor_isNull(definition) &&
                    !unit_is_system(unit, offset_of(clang_getCursorLocation(definition)));
    char *name = take_string(clang_getCursorSpelling(callee));
    bool is_cheap = !is_users && is_cheap_library_call(name);
    free(name);
    return is_cheap                          ? 1
           : clang_Cursor_isNull(definition) ? NOT_TRIVIAL
                                             : 1 + weigh(unit, definition);
}

/* do ... while (0) is how a macro makes one statement. */
static bool runs_once(const struct unit *unit, CXCursor loop)
{
    size_t at = span_of(loop).end;
    for (const char *wanted = ")0("; *wanted; wanted++) {
        while (at && strchr(" \t\n", unit->code[at - 1]))
            at--;
        if (!at || unit->code[--at] != *wanted)
            return false;
    }
    return true;
}

static bool jumps_forward(CXCursor jump)
{
    return span_of(clang_getCursorReferenced(jump)).start > span_of(jump).start;
}

static enum CXChildVisitResult add_weight(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct weighing *weighing = data;
    switch (clang_getCursorKind(cursor)) {
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
    case CXCursor_ConditionalOperator:
    case CXCursor_UnaryOperator:
    case CXCursor_ArraySubscriptExpr:
    case CXCursor_CaseStmt:
        weighing->operations++;
        break;
    case CXCursor_CallExpr:
        weighing->operations += weigh_call(weighing->unit, cursor);
        break;
    case CXCursor_DoStmt:
        weighing->operations += runs_once(weighing->unit, cursor) ? 0 : NOT_TRIVIAL;
        break;
    case CXCursor_GotoStmt:
        weighing->operations += jumps_forward(cursor) ? 0 : NOT_TRIVIAL;
        break;
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_CXXForRangeStmt:
    case CXCursor_IndirectGotoStmt:
        weighing->operations += NOT_TRIVIAL;
        break;
    default:
        break;
    }
    return weighing->operations < NOT_TRIVIAL ? CXChildVisit_Recurse : CXChildVisit_Break;
}

static int by_routine(const void *left, const void *right)
{
    size_t a = ((const struct weighing *)left)->routine_offset;
    size_t b = ((const struct weighing *)right)->routine_offset;
    return (a > b) - (a < b);
}

/* A pragma may make a routine wait for other threads. */
static bool has_pragma(const struct unit *unit, struct span body)
{
    const struct source_line *last = line_map_find(&unit->map, body.end);
    for (const struct source_line *line = line_map_find(&unit->map, body.start); line < last;
         line++)
        if (line->is_directive &&
            starts_with(strchr(unit->text + line->offset, '#'), "#pragma omp"))
            return true;
    return false;
}

static unsigned weigh(const struct unit *unit, CXCursor routine)
{
    static void *weighed;
    static unsigned depth;
    struct weighing weighing = {unit, offset_of(clang_getCursorLocation(routine)), 0};
    struct weighing **known = tfind(&weighing, &weighed, by_routine);
    if (known)
        return (*known)->operations;
    if (depth >= NOT_TRIVIAL)
        return NOT_TRIVIAL;

    /* While it is being weighed, a recursive call finds it too heavy. */
    struct weighing *entry = must(malloc(sizeof *entry));
    *entry = (struct weighing){unit, weighing.routine_offset, NOT_TRIVIAL};
    must(tsearch(entry, &weighed, by_routine));
    CXCursor body = body_of(routine);
    if (!clang_Cursor_isNull(body) && !unit_has_error_in(unit, span_of(body)) &&
        !has_pragma(unit, span_of(body))) {
        depth++;
        clang_visitChildren(body, add_weight, &weighing);
        depth--;
        entry->operations = weighing.operations;
    }
    return entry->operations;
}

bool is_trivial(const struct unit *unit, CXCursor routine)
{
    return weigh(unit, routine) < NOT_TRIVIAL;
}
