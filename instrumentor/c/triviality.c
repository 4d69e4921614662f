#include "instrumentor/c/triviality.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/cold_paths.h"
#include "instrumentor/c/generic_calls.h"
#include "instrumentor/c/lexer.h"
#include "instrumentor/c/library_calls.h"
#include "instrumentor/c/recovery.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/c/short_loops.h"
#include "instrumentor/c/statements.h"
#include "instrumentor/trivial.h"

#define NOT_CALLS                                                                                  \
    "if switch return sizeof alignof decltype typeof __typeof__ noexcept constexpr static_assert " \
    "void bool char short int long float double unsigned __attribute__ else case"

/* A weight is the cost of a call: 1 and the callee's operations. A routine that is declared inline
   is meant to merge into its caller's loop, which a probe would spoil, so it may be much larger. */
enum {
    MOST_INLINE_OPERATIONS = 2048,
    DEEPEST_CALL = MOST_TRIVIAL_OPERATIONS,
    HEAVY = MOST_INLINE_OPERATIONS + 2
};

struct weighing {
    const struct unit *unit;
    const struct routine *routine;
    unsigned weight;
    bool is_cold;         /* on a path that is rarely taken, where only loops count */
    bool has_gaps;        /* libclang has dropped a statement */
    bool is_in_branch;    /* in a routine that is declared inline */
    unsigned open_bounds; /* loops around this code whose trips depend on the instance */
    char *small_when;     /* see struct routine */
};

static unsigned weigh(const struct unit *unit, struct routine *routine);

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
static struct namesakes weigh_namesakes(const struct unit *unit, const struct routine *caller,
                                        struct routine_matches named)
{
    const char *only_in = is_in_header(unit, caller) ? file_of(unit, caller) : "";
    struct routine *first = named.items[0];
    bool is_among_them = !strcmp(first->short_name, caller->short_name);
    if (!is_among_them && first->namesakes.only_in && !strcmp(first->namesakes.only_in, only_in))
        return first->namesakes;
    struct namesakes found = {.only_in = only_in};
    for (size_t i = 0; i < named.count && found.weight < HEAVY; i++) {
        struct routine *callee = named.items[i];
        /* A routine that calls its own name most often forwards to a member's. */
        if (callee == caller || (*only_in && strcmp(file_of(unit, callee), only_in) != 0))
            continue;
        unsigned each = weigh(unit, callee);
        found.weight = each > found.weight ? each : found.weight;
        found.may_be_large |= callee->small_when != NULL;
    }
    if (!is_among_them)
        first->namesakes = found;
    return found;
}

static unsigned weigh_by_name(const struct weighing *weighing, struct span name)
{
    const struct unit *unit = weighing->unit;
    struct routine_matches named = routines_named(unit, name);
    struct namesakes found =
        named.count ? weigh_namesakes(unit, weighing->routine, named) : (struct namesakes){0};
    if (found.may_be_large && !is_meant_to_merge(unit, weighing->routine))
        return HEAVY;
    char *text = span_text(unit, name);
    unsigned weight = found.weight ? found.weight : is_cheap_name(text) ? 1 : HEAVY;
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
    if (!name.end)
        return HEAVY;
    return token_is(unit, name, "this") || is_presumed_cheap(unit, weighing->routine, name)
               ? 1
               : weigh_by_name(weighing, name);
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
               : weighing->is_in_branch ? 1
                                        : HEAVY;
    if (clang_CXXMethod_isVirtual(callee))
        return HEAVY;
    struct routine *routine = routine_declared_by(unit, callee);
    /* An inline fast path that leaves the hard case to a routine with a probe of its own. */
    if (weighing->is_in_branch && !(routine && routine->is_inline) &&
        !unit_is_system(unit, offset_of(clang_getCursorLocation(callee))))
        return 1;
    if (routine) {
        unsigned weight = weigh_callee(weighing, routine);
        return routine->small_when && is_large_instance(callee) ? HEAVY : weight;
    }
    bool is_users_member = kind != CXCursor_FunctionDecl &&
                           !unit_is_system(unit, offset_of(clang_getCursorLocation(callee)));
    return (is_users_member ? clang_CXXMethod_isDefaulted(callee)
                            : is_cheap_library_call(call, callee))
               ? 1
               : HEAVY;
}

/* new (address) T allocates nothing. */
static bool is_placement(const struct unit *unit, CXCursor expression)
{
    size_t start = span_of(expression).start;
    struct span keyword = next_token(unit, start + strspn(unit->code + start, ": "));
    struct span place = next_token(unit, keyword.end);
    return token_is(unit, keyword, "new") && token_is(unit, place, "(") &&
           !span_has_token(unit, (struct span){place.start, skip_brackets(unit, place.start)},
                           "nothrow");
}

static bool jumps_forward(CXCursor jump)
{
    return span_of(clang_getCursorReferenced(jump)).start > span_of(jump).start;
}

static bool is_unevaluated(const struct unit *unit, CXCursor code)
{
    enum CXCursorKind kind = clang_getCursorKind(code);
    if (kind == CXCursor_CallExpr && unit->is_cxx) {
        size_t start = span_of(code).start;
        return follows(unit, start, "decltype(") || follows(unit, start, "noexcept(");
    }
    return kind == CXCursor_UnaryExpr /* sizeof and its like */ || kind == CXCursor_ParmDecl ||
           kind == CXCursor_StaticAssert || kind == CXCursor_TypeAliasDecl ||
           kind == CXCursor_TypedefDecl;
}

static enum CXChildVisitResult add_weight(CXCursor cursor, CXCursor parent, CXClientData data);

static void add_weight_of_tree(CXCursor cursor, CXCursor parent, struct weighing *weighing)
{
    if (add_weight(cursor, parent, weighing) == CXChildVisit_Recurse)
        clang_visitChildren(cursor, add_weight, weighing);
}

/* A loop whose trips depend on the instance counts once, and the deeper it is the fewer it may
 * make. */
static unsigned weigh_for_loop(struct weighing *outer, CXCursor loop)
{
    static const unsigned most_trips[] = {MOST_UNROLLED_TRIPS, 4, 3};
    struct short_loop measured = measure_loop(outer->unit, outer->routine, loop);
    if (measured.bound ? outer->open_bounds == COUNT_OF(most_trips) : !measured.trips)
        return HEAVY;
    struct weighing trip = {outer->unit, outer->routine, .is_cold = outer->is_cold,
                            .open_bounds = outer->open_bounds + !!measured.bound,
                            .small_when = outer->small_when};
    if (measured.bound)
        trip.small_when =
            format_text("%s%s%s <= %u", trip.small_when ?: "", trip.small_when ? " && " : "",
                        measured.bound, most_trips[outer->open_bounds]);
    if (clang_getCursorKind(loop) == CXCursor_CXXForRangeStmt)
        add_weight_of_tree(last_child(loop), loop, &trip);
    else
        clang_visitChildren(loop, add_weight, &trip);
    outer->small_when = trip.small_when;
    return trip.has_gaps ? HEAVY : (measured.trips ?: 1) * trip.weight;
}

static enum CXChildVisitResult add_weight(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct weighing *weighing = data;
    if (is_nested_routine(cursor) || is_unevaluated(weighing->unit, cursor))
        return CXChildVisit_Continue;
    if (!weighing->is_cold &&
        (is_cold_branch(weighing->unit, cursor, parent) || never_returns(weighing->unit, cursor))) {
        weighing->is_cold = true;
        add_weight_of_tree(cursor, parent, weighing);
        weighing->is_cold = false;
        return CXChildVisit_Continue;
    }
    if (!weighing->is_in_branch && weighing->routine->is_inline &&
        is_branch(weighing->unit, cursor, parent)) {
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
        weighing->weight += weighing->is_cold || is_placement(weighing->unit, cursor) ? 0 : HEAVY;
        break;
    case CXCursor_DoStmt:
        weighing->weight += runs_once(weighing->unit, span_of(cursor)) ? 0 : HEAVY;
        break;
    case CXCursor_GotoStmt:
        weighing->weight += jumps_forward(cursor) ? 0 : HEAVY;
        break;
    case CXCursor_ForStmt:
    case CXCursor_CXXForRangeStmt:
        weighing->weight += weigh_for_loop(weighing, cursor);
        return weighing->weight < HEAVY ? CXChildVisit_Continue : CXChildVisit_Break;
    case CXCursor_WhileStmt:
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
    unsigned most = routine->is_inline ? MOST_INLINE_OPERATIONS : MOST_TRIVIAL_OPERATIONS;
    routine->weight = weighing.weight <= most + 1 ? weighing.weight : HEAVY;
    routine->small_when = routine->weight < HEAVY ? weighing.small_when : NULL;
    return routine->weight;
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
    return weighing.weight <= MOST_TRIVIAL_OPERATIONS + 1 && !weighing.small_when;
}
