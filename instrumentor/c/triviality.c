#include "instrumentor/c/triviality.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/cold_paths.h"
#include "instrumentor/c/lexer.h"
#include "instrumentor/c/library_calls.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/c/statements.h"
#include "instrumentor/trivial.h"

#define NOT_CALLS                                                                                  \
    "if switch return sizeof alignof decltype typeof __typeof__ noexcept constexpr static_assert " \
    "void bool char short int long float double unsigned __attribute__ else case"

/* A weight is the cost of a call: 1 and the callee's operations. */
enum {
    HEAVY = MOST_TRIVIAL_OPERATIONS + 2
};

struct weighing {
    const struct unit *unit;
    const struct routine *routine;
    unsigned weight;
    bool is_cold; /* on a path that is rarely taken, where only loops count */
};

static unsigned weigh(const struct unit *unit, struct routine *routine);

static const char *file_of(const struct unit *unit, const struct routine *routine)
{
    return line_at(unit, routine->name_offset)->file;
}

static bool is_in_header(const struct unit *unit, const struct routine *routine)
{
    return strcmp(file_of(unit, routine), line_at(unit, unit->size)->file) != 0;
}

/* A header's routine must be judged alike in every file that includes it, or only some of its calls
   would be counted. So it relies on nothing that only this file may have. */
static unsigned weigh_callee(const struct weighing *weighing, struct routine *callee)
{
    const struct unit *unit = weighing->unit;
    return is_in_header(unit, weighing->routine) && !is_in_header(unit, callee)
               ? HEAVY
               : weigh(unit, callee);
}

/* The heaviest routine that the name may mean. */
static unsigned weigh_by_name(const struct weighing *weighing, struct span name)
{
    const struct unit *unit = weighing->unit;
    bool in_header = is_in_header(unit, weighing->routine);
    unsigned weight = 0;
    struct routine_matches named = routines_named(unit, name);
    FOR_EACH (callee, named) {
        /* A routine that calls its own name most often forwards to a member's. */
        if (*callee == weighing->routine ||
            (in_header && strcmp(file_of(unit, *callee), file_of(unit, weighing->routine)) != 0))
            continue;
        unsigned each = weigh(unit, *callee);
        weight = each > weight ? each : weight;
    }
    char *text = span_text(unit, name);
    weight = weight ? weight : is_cheap_name(text) ? 1 : HEAVY;
    free(text);
    return weight;
}

/* In a template. An operator, a conversion or a functor has its own probe if it needs one. */
static unsigned weigh_dependent_call(const struct weighing *weighing, CXCursor call)
{
    const struct unit *unit = weighing->unit;
    CXCursor callee = first_child(call);
    enum CXCursorKind kind = clang_getCursorKind(callee);
    enum CXCursorKind named = clang_getCursorKind(clang_getCursorReferenced(callee));
    struct span span = span_of(callee), name = {0};
    if (!clang_isExpression(kind) || !token_is(unit, next_token(unit, span.end), "(") ||
        named == CXCursor_ParmDecl || named == CXCursor_VarDecl || named == CXCursor_FieldDecl)
        return 1;
    int depth = 0;
    FOR_EACH_OWN_TOKEN (token, unit, span) {
        depth += token_is(unit, token, "<") - (depth && token_is(unit, token, ">"));
        name = !depth && token_is_name(unit, token) ? token : name;
    }
    return token_is(unit, name, "this") ? 1 : name.end ? weigh_by_name(weighing, name) : HEAVY;
}

static unsigned weigh_call(const struct weighing *weighing, CXCursor call)
{
    const struct unit *unit = weighing->unit;
    CXCursor callee = clang_getCursorReferenced(call);
    enum CXCursorKind kind = clang_getCursorKind(callee);
    if (kind != CXCursor_FunctionDecl && kind != CXCursor_CXXMethod &&
        kind != CXCursor_Constructor && kind != CXCursor_ConversionFunction)
        return unit->is_cxx && (!clang_isDeclaration(kind) ||
                                clang_getCursorType(call).kind == CXType_Dependent)
                   ? weigh_dependent_call(weighing, call)
                   : HEAVY;
    if (clang_CXXMethod_isVirtual(callee))
        return HEAVY;
    struct routine *routine = routine_declared_by(unit, callee);
    if (routine)
        return weigh_callee(weighing, routine);
    bool is_users_member = kind != CXCursor_FunctionDecl &&
                           !unit_is_system(unit, offset_of(clang_getCursorLocation(callee)));
    return (is_users_member ? clang_CXXMethod_isDefaulted(callee)
                            : is_cheap_library_call(call, callee))
               ? 1
               : HEAVY;
}

static bool jumps_forward(CXCursor jump)
{
    return span_of(clang_getCursorReferenced(jump)).start > span_of(jump).start;
}

static enum CXChildVisitResult add_weight(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct weighing *weighing = data;
    if (is_nested_routine(cursor))
        return CXChildVisit_Continue;
    if (!weighing->is_cold &&
        (is_cold_branch(weighing->unit, cursor, parent) || never_returns(weighing->unit, cursor))) {
        weighing->is_cold = true;
        if (add_weight(cursor, parent, weighing) == CXChildVisit_Recurse)
            clang_visitChildren(cursor, add_weight, weighing);
        weighing->is_cold = false;
        return CXChildVisit_Continue;
    }
    switch (clang_getCursorKind(cursor)) {
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
    case CXCursor_ConditionalOperator:
    case CXCursor_UnaryOperator:
    case CXCursor_ArraySubscriptExpr:
    case CXCursor_CaseStmt:
        weighing->weight += !weighing->is_cold;
        break;
    case CXCursor_CallExpr:
        weighing->weight += weighing->is_cold ? 0 : weigh_call(weighing, cursor);
        break;
    case CXCursor_CXXNewExpr:
    case CXCursor_CXXDeleteExpr:
        weighing->weight += weighing->is_cold ? 0 : HEAVY;
        break;
    case CXCursor_UnaryExpr: /* sizeof and its like */
    case CXCursor_ParmDecl:
    case CXCursor_StaticAssert:
        return CXChildVisit_Continue;
    case CXCursor_DoStmt:
        weighing->weight += runs_once(weighing->unit, span_of(cursor)) ? 0 : HEAVY;
        break;
    case CXCursor_GotoStmt:
        weighing->weight += jumps_forward(cursor) ? 0 : HEAVY;
        break;
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_CXXForRangeStmt:
    case CXCursor_IndirectGotoStmt:
        weighing->weight += HEAVY;
        break;
    default:
        break;
    }
    return weighing->weight < HEAVY ? CXChildVisit_Recurse : CXChildVisit_Break;
}

/* For code that libclang could not make sense of. */
static void add_weight_of_tokens(struct weighing *weighing)
{
    const struct unit *unit = weighing->unit;
    FOR_EACH_OWN_TOKEN (token, unit, inside_of(weighing->routine)) {
        if (token_is(unit, token, "for while goto new delete"))
            weighing->weight += HEAVY;
        else if (!token_is_name(unit, token))
            weighing->weight += token_is(unit, token, "+ - * / % & | ^ < > = ? [");
        else if (token_is(unit, next_token(unit, token.end), "(") &&
                 !token_is(unit, token, NOT_CALLS))
            weighing->weight += weigh_by_name(weighing, token);
        if (weighing->weight >= HEAVY)
            return;
    }
}

/* It may make a routine wait for other threads. */
static bool has_openmp_pragma(const struct unit *unit, struct span body)
{
    const struct source_line *last = line_at(unit, body.end);
    for (const struct source_line *line = line_at(unit, body.start); line < last; line++)
        if (pragma_on(unit, line) && starts_with(pragma_on(unit, line), "omp"))
            return true;
    return false;
}

static unsigned weigh(const struct unit *unit, struct routine *routine)
{
    static unsigned depth;
    if (routine->weight || depth >= HEAVY)
        return routine->weight ? routine->weight : HEAVY;
    routine->weight = HEAVY; /* as a recursive call will find it */
    if (has_openmp_pragma(unit, routine->body))
        return HEAVY;
    struct weighing weighing = {unit, routine, 1, false};
    depth++;
    if (clang_Cursor_isNull(routine->cursor) ||
        unit_has_error_in(unit, (struct span){routine->head.start, routine->body.end}))
        add_weight_of_tokens(&weighing);
    else
        clang_visitChildren(routine->is_lambda ? body_of(routine->cursor) : routine->cursor,
                            add_weight, &weighing);
    depth--;
    return routine->weight = weighing.weight;
}

bool is_trivial(const struct unit *unit, struct routine *routine)
{
    return weigh(unit, routine) < HEAVY;
}

bool is_trivial_expression(const struct unit *unit, const struct routine *routine,
                           CXCursor expression)
{
    struct weighing weighing = {unit, routine, 1, false};
    if (add_weight(expression, clang_getNullCursor(), &weighing) == CXChildVisit_Recurse)
        clang_visitChildren(expression, add_weight, &weighing);
    return weighing.weight < HEAVY;
}
