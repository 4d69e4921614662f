#include "instrumentor/c/cold_paths.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/lexer.h"

/* 1 or 0 if the condition is true or false, as in a debugging macro that is turned off, or is a
   __builtin_expect of that; else -1. */
static int expectation_of(const struct unit *unit, CXCursor condition)
{
    struct span token = next_token(unit, span_of(condition).start);
    enum CXCursorKind kind = clang_getCursorKind(condition);
    if (kind == CXCursor_ParenExpr || kind == CXCursor_UnexposedExpr)
        return expectation_of(unit, first_child(condition));
    bool is_literal = kind == CXCursor_IntegerLiteral || kind == CXCursor_CXXBoolLiteralExpr;
    if (!is_literal && (kind != CXCursor_CallExpr || !token_is(unit, token, "__builtin_expect")))
        return -1;
    struct span value = span_of(is_literal ? condition : clang_Cursor_getArgument(condition, 1));
    return span_has_token(unit, value, "0 0L false")  ? 0
           : span_has_token(unit, value, "1 1L true") ? 1
                                                      : -1;
}

bool never_returns(const struct unit *unit, CXCursor code)
{
    enum CXCursorKind kind = clang_getCursorKind(code);
    if (kind != CXCursor_CallExpr)
        return kind == CXCursor_CXXThrowExpr;
    CXCursor callee = clang_getCanonicalCursor(clang_getCursorReferenced(code));
    if (clang_getCursorKind(callee) != CXCursor_FunctionDecl)
        return false;
    char *type = take_string(clang_getTypeSpelling(clang_getCursorType(callee)));
    bool is_marked = ends_with(type, "__attribute__((noreturn))");
    free(type);
    struct span head = {start_of_declaration(unit, span_of(callee).start),
                        offset_of(clang_getCursorLocation(callee))};
    return is_marked || span_has_token(unit, head, "_Noreturn noreturn __noreturn__");
}

static bool ends_without_return(const struct unit *unit, CXCursor code)
{
    enum CXCursorKind kind = clang_getCursorKind(code);
    return kind == CXCursor_CompoundStmt || kind == CXCursor_UnexposedExpr
               ? ends_without_return(unit, last_child(code))
               : never_returns(unit, code);
}

bool is_cold_branch(const struct unit *unit, CXCursor code, CXCursor parent)
{
    enum CXCursorKind kind = clang_getCursorKind(parent);
    if (kind != CXCursor_IfStmt && kind != CXCursor_ConditionalOperator &&
        kind != CXCursor_BinaryOperator)
        return false;
    size_t start = span_of(code).start, before = end_of_previous_token(unit, start);
    const char *last = unit->code + (before ? before - 1 : 0);
    bool is_if = kind == CXCursor_IfStmt;
    bool when_true = is_if                             ? *last == ')'
                     : kind == CXCursor_BinaryOperator ? *last == '&' && last[-1] == '&'
                                                       : *last == '?';
    bool when_false = is_if                             ? *last == 'e'
                      : kind == CXCursor_BinaryOperator ? *last == '|' && last[-1] == '|'
                                                        : *last == ':';
    if (when_true == when_false || start == span_of(parent).start)
        return false;
    return expectation_of(unit, first_child(parent)) == when_false ||
           (is_if &&
            (starts_with(unit->code + start, "[[unlikely]]") || ends_without_return(unit, code)));
}

bool is_branch(const struct unit *unit, CXCursor code, CXCursor parent)
{
    enum CXCursorKind kind = clang_getCursorKind(parent);
    if (kind == CXCursor_IfStmt || kind == CXCursor_ConditionalOperator)
        return span_of(code).start > span_of(first_child(parent)).start;
    if (kind != CXCursor_CompoundStmt)
        return false;
    struct span block = span_of(parent), next = next_token(unit, span_of(code).end);
    next = token_is(unit, next, ";") ? next_token(unit, next.end) : next;
    return next.end == block.end &&
           span_has_token(unit, (struct span){block.start, span_of(code).start}, "return");
}
