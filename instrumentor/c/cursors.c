#include "instrumentor/c/cursors.h"

#include <string.h>

#include "instrumentor/support/errors.h"
#include "instrumentor/support/memory.h"
#include "instrumentor/support/strings.h"

size_t offset_of(CXSourceLocation location)
{
    unsigned offset;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

struct span span_of(CXCursor cursor)
{
    CXSourceRange range = clang_getCursorExtent(cursor);
    /* A function with an `auto` parameter is a template that begins nowhere. */
    if (clang_getCursorKind(cursor) == CXCursor_FunctionTemplate &&
        !offset_of(clang_getRangeStart(range)))
        return (struct span){offset_of(clang_getCursorLocation(cursor)),
                             offset_of(clang_getRangeEnd(range))};
    return (struct span){offset_of(clang_getRangeStart(range)),
                         offset_of(clang_getRangeEnd(range))};
}

char *take_string(CXString string)
{
    const char *text = clang_getCString(string);
    char *copy = must(strdup(text ? text : ""));
    clang_disposeString(string);
    return copy;
}

char *spelling_of(CXCursor cursor)
{
    return take_string(clang_getCursorSpelling(cursor));
}

struct pick {
    CXCursor child;
    enum CXChildVisitResult then;
};

static enum CXChildVisitResult keep_child(CXCursor child, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct pick *pick = data;
    pick->child = child;
    return pick->then;
}

static CXCursor pick_child(CXCursor cursor, enum CXChildVisitResult then)
{
    struct pick pick = {clang_getNullCursor(), then};
    clang_visitChildren(cursor, keep_child, &pick);
    return pick.child;
}

CXCursor first_child(CXCursor cursor)
{
    return pick_child(cursor, CXChildVisit_Break);
}

CXCursor last_child(CXCursor cursor)
{
    return pick_child(cursor, CXChildVisit_Continue);
}

bool evaluate_integer(CXCursor expression, unsigned long long *value)
{
    CXEvalResult result = clang_Cursor_Evaluate(expression);
    if (!result)
        return false;
    bool is_integer = clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_integer)
        *value = clang_EvalResult_getAsUnsigned(result);
    clang_EvalResult_dispose(result);
    return is_integer;
}
