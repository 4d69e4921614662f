#include "instrumentor/c/triviality.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/cold_paths.h"
#include "instrumentor/c/lexer.h"
#include "instrumentor/c/library_calls.h"
#include "instrumentor/c/recovery.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/c/statements.h"
#include "instrumentor/trivial.h"

#define NOT_CALLS                                                                                  \
    "if switch return sizeof alignof decltype typeof __typeof__ noexcept constexpr static_assert " \
    "void bool char short int long float double unsigned __attribute__ else case"

/* A weight is the cost of a call: 1 and the callee's operations. A routine that is declared inline
   is meant to merge into its caller's loop, which a probe would spoil, so it may be much larger. */
enum {
    MOST_INLINE_OPERATIONS = 2048,
    MOST_UNROLLED_TRIPS = 8,
    DEEPEST_CALL = MOST_TRIVIAL_OPERATIONS,
    HEAVY = MOST_INLINE_OPERATIONS + 2
};

struct weighing {
    const struct unit *unit;
    const struct routine *routine;
    unsigned weight;
    bool is_cold;      /* on a path that is rarely taken, where only loops count */
    bool has_gaps;     /* libclang has dropped a statement */
    bool is_in_branch; /* of an `if` or a `?:`, in a routine that is declared inline */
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

/* The heaviest of the routines that `caller` may mean by their name; 0 if it may mean none. */
static unsigned weigh_namesakes(const struct unit *unit, const struct routine *caller,
                                struct routine_matches named)
{
    const char *only_in = is_in_header(unit, caller) ? file_of(unit, caller) : "";
    struct routine *first = named.items[0];
    bool is_among_them = !strcmp(first->short_name, caller->short_name);
    if (!is_among_them && first->namesakes.only_in && !strcmp(first->namesakes.only_in, only_in))
        return first->namesakes.weight;
    unsigned weight = 0;
    for (size_t i = 0; i < named.count && weight < HEAVY; i++) {
        struct routine *callee = named.items[i];
        /* A routine that calls its own name most often forwards to a member's. */
        if (callee == caller || (*only_in && strcmp(file_of(unit, callee), only_in) != 0))
            continue;
        unsigned each = weigh(unit, callee);
        weight = each > weight ? each : weight;
    }
    if (!is_among_them)
        first->namesakes = (struct namesakes){only_in, weight};
    return weight;
}

static unsigned weigh_by_name(const struct weighing *weighing, struct span name)
{
    const struct unit *unit = weighing->unit;
    struct routine_matches named = routines_named(unit, name);
    unsigned weight = named.count ? weigh_namesakes(unit, weighing->routine, named) : 0;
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

static bool is_declared_inline(const struct unit *unit, const struct routine *routine)
{
    return span_has_token(unit, (struct span){routine->head.start, routine->name_offset},
                          "inline __inline __inline__");
}

/* Through a pointer to a function, or to a member. */
static bool is_through_pointer(const struct unit *unit, CXCursor call)
{
    CXCursor callee = first_child(call);
    CXType type = clang_getCanonicalType(clang_getCursorType(callee));
    struct span span = span_of(callee);
    const char *code = unit->code + span.start;
    return clang_getPointeeType(type).kind == CXType_FunctionProto ||
           (clang_getCursorKind(callee) == CXCursor_ParenExpr &&
            (memmem(code, span.end - span.start, "->*", 3) ||
             memmem(code, span.end - span.start, ".*", 2)));
}

static unsigned weigh_call(const struct weighing *weighing, CXCursor call)
{
    const struct unit *unit = weighing->unit;
    CXCursor callee = clang_getCursorReferenced(call);
    enum CXCursorKind kind = clang_getCursorKind(callee);
    if (kind != CXCursor_FunctionDecl && kind != CXCursor_CXXMethod &&
        kind != CXCursor_Constructor && kind != CXCursor_ConversionFunction)
        return unit->is_cxx && !is_through_pointer(unit, call) &&
                       (!clang_isDeclaration(kind) ||
                        clang_getCursorType(call).kind == CXType_Dependent)
                   ? weigh_dependent_call(weighing, call)
                   : HEAVY;
    if (clang_CXXMethod_isVirtual(callee))
        return HEAVY;
    struct routine *routine = routine_declared_by(unit, callee);
    /* An inline fast path that leaves the hard case to a routine with a probe of its own. */
    if (weighing->is_in_branch && !(routine && is_declared_inline(unit, routine)) &&
        !unit_is_system(unit, offset_of(clang_getCursorLocation(callee))))
        return 1;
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

static enum CXChildVisitResult read_bound(CXCursor part, CXCursor loop, CXClientData trips)
{
    if (clang_getCursorKind(part) != CXCursor_BinaryOperator ||
        span_of(part).start == span_of(last_child(loop)).start)
        return CXChildVisit_Continue;
    if (!evaluate_integer(last_child(part), trips))
        *(unsigned long long *)trips = 0;
    return CXChildVisit_Continue;
}

/* The trips of for (i = 0; i < N; i++) { ... }, for a small constant N; else 0. */
static unsigned unrolled_trips(const struct unit *unit, CXCursor loop)
{
    struct span header = {span_of(loop).start, span_of(last_child(loop)).start};
    char *text = without_blanks(span_text(unit, header));
    bool counts_up = !fnmatch("for(*=0;*<*;*++*)", text, 0) && !strpbrk(text, "&|,");
    free(text);
    unsigned long long trips = 0;
    if (counts_up)
        clang_visitChildren(loop, read_bound, &trips);
    return trips <= MOST_UNROLLED_TRIPS ? (unsigned)trips : 0;
}

static bool is_branch(CXCursor code, CXCursor parent)
{
    enum CXCursorKind kind = clang_getCursorKind(parent);
    return (kind == CXCursor_IfStmt || kind == CXCursor_ConditionalOperator) &&
           span_of(code).start > span_of(first_child(parent)).start;
}

static enum CXChildVisitResult add_weight(CXCursor cursor, CXCursor parent, CXClientData data);

static void add_weight_of_tree(CXCursor cursor, CXCursor parent, struct weighing *weighing)
{
    if (add_weight(cursor, parent, weighing) == CXChildVisit_Recurse)
        clang_visitChildren(cursor, add_weight, weighing);
}

static unsigned weigh_for_loop(const struct weighing *outer, CXCursor loop)
{
    unsigned trips =
        is_declared_inline(outer->unit, outer->routine) ? unrolled_trips(outer->unit, loop) : 0;
    struct weighing trip = {outer->unit, outer->routine, .is_cold = outer->is_cold};
    if (trips)
        clang_visitChildren(loop, add_weight, &trip);
    return trips && !trip.has_gaps ? trips * trip.weight : HEAVY;
}

static enum CXChildVisitResult add_weight(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct weighing *weighing = data;
    if (is_nested_routine(cursor))
        return CXChildVisit_Continue;
    if (!weighing->is_cold &&
        (is_cold_branch(weighing->unit, cursor, parent) || never_returns(weighing->unit, cursor))) {
        weighing->is_cold = true;
        add_weight_of_tree(cursor, parent, weighing);
        weighing->is_cold = false;
        return CXChildVisit_Continue;
    }
    if (!weighing->is_in_branch && is_branch(cursor, parent) &&
        is_declared_inline(weighing->unit, weighing->routine)) {
        weighing->is_in_branch = true;
        add_weight_of_tree(cursor, parent, weighing);
        weighing->is_in_branch = false;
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
    case CXCursor_CompoundStmt:
        weighing->has_gaps |= has_dropped_statement(weighing->unit, cursor);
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
        weighing->weight += weigh_for_loop(weighing, cursor);
        return weighing->weight < HEAVY ? CXChildVisit_Continue : CXChildVisit_Break;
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
    if (routine->weight || depth >= DEEPEST_CALL)
        return routine->weight ? routine->weight : HEAVY;
    routine->weight = HEAVY; /* as a recursive call will find it */
    if (has_openmp_pragma(unit, routine->body))
        return HEAVY;
    struct weighing weighing = {unit, routine, .weight = 1};
    depth++;
    bool is_parsed =
        !clang_Cursor_isNull(routine->cursor) &&
        !unit_has_error_in(unit, (struct span){routine->head.start, routine->body.end});
    if (is_parsed)
        clang_visitChildren(routine->is_lambda ? body_of(routine->cursor) : routine->cursor,
                            add_weight, &weighing);
    if (!is_parsed || weighing.has_gaps) {
        weighing.weight = 1;
        add_weight_of_tokens(&weighing);
    }
    depth--;
    unsigned most =
        is_declared_inline(unit, routine) ? MOST_INLINE_OPERATIONS : MOST_TRIVIAL_OPERATIONS;
    return routine->weight = weighing.weight <= most + 1 ? weighing.weight : HEAVY;
}

bool is_trivial(const struct unit *unit, struct routine *routine)
{
    return weigh(unit, routine) < HEAVY;
}

bool is_trivial_expression(const struct unit *unit, const struct routine *routine,
                           CXCursor expression)
{
    struct weighing weighing = {unit, routine, .weight = 1};
    add_weight_of_tree(expression, clang_getNullCursor(), &weighing);
    return weighing.weight <= MOST_TRIVIAL_OPERATIONS + 1;
}
