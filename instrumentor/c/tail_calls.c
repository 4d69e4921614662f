#include "instrumentor/c/tail_calls.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/lexer.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/c/sites.h"
#include "instrumentor/c/triviality.h"

struct tail_call {
    struct routine *callee;
    struct span span;
};

/* A routine in the graph of tail calls, with the marks of Tarjan's search for its cycles. */
struct vertex {
    LIST_OF(struct tail_call) calls;
    size_t order, lowest, cycle;
    struct vertex *below; /* on the search's stack */
};

static struct vertex *vertices;

struct search {
    const struct unit *unit;
    const struct routine *routine;
    struct vertex *vertex;
    bool has_objects; /* whose destructors run after any call */
};

typedef LIST_OF(CXCursor) cursor_list;

static struct vertex *vertex_of(const struct unit *unit, const struct routine *routine)
{
    return &vertices[routine - unit->routines.items];
}

static enum CXChildVisitResult add_child(CXCursor child, CXCursor parent, CXClientData list)
{
    (void)parent;
    APPEND(*(cursor_list *)list, child);
    return CXChildVisit_Continue;
}

static bool can_take_part(const struct unit *unit, const struct routine *routine)
{
    return routine && routine->is_probed && routine->choice.kind == SITE_ROUTINE &&
           !may_run_while_compiling(unit, routine) && !routine->try_block.end &&
           (clang_getCursorKind(routine->cursor) == CXCursor_FunctionDecl ||
            (clang_getCursorKind(routine->cursor) == CXCursor_CXXMethod &&
             !clang_CXXMethod_isVirtual(routine->cursor)));
}

static void add_last_calls(struct search *search, CXCursor code);

/* Compilers also make a loop of n + f(n - 1), by keeping the sum so far. */
static void add_last_operand(struct search *search, CXCursor left, CXCursor right)
{
    const struct unit *unit = search->unit;
    const char *symbol = unit->code + next_token(unit, span_of(left).end).start;
    bool accumulates = strchr("+*", *symbol);
    if (starts_with(symbol, "&&") || starts_with(symbol, "||") || *symbol == ',' ||
        (accumulates && is_trivial_expression(unit, search->routine, left)))
        add_last_calls(search, right);
    else if (accumulates && is_trivial_expression(unit, search->routine, right))
        add_last_calls(search, left);
}

/* Adds the calls after which `code` has nothing left to do. */
static void add_last_calls(struct search *search, CXCursor code)
{
    enum CXCursorKind kind = clang_getCursorKind(code);
    if (kind == CXCursor_CallExpr) {
        struct routine *callee = routine_declared_by(search->unit, clang_getCursorReferenced(code));
        if (can_take_part(search->unit, callee))
            APPEND(search->vertex->calls, (struct tail_call){callee, span_of(code)});
        return;
    }
    cursor_list parts = {0};
    clang_visitChildren(code, add_child, &parts);
    size_t count = parts.count;
    if (count == 2 && kind == CXCursor_BinaryOperator) {
        add_last_operand(search, parts.items[0], parts.items[1]);
    } else if (kind == CXCursor_IfStmt || kind == CXCursor_ConditionalOperator) {
        for (size_t i = 1; i < count; i++)
            if (kind != CXCursor_IfStmt || i + 2 >= count)
                add_last_calls(search, parts.items[i]);
    } else if (count && (kind == CXCursor_CompoundStmt || kind == CXCursor_ParenExpr ||
                         kind == CXCursor_CStyleCastExpr || kind == CXCursor_LabelStmt ||
                         kind == CXCursor_CaseStmt || kind == CXCursor_DefaultStmt ||
                         (kind == CXCursor_UnexposedExpr && count == 1))) {
        add_last_calls(search, parts.items[count - 1]);
    }
    free(parts.items);
}

static enum CXChildVisitResult find_returns(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct search *search = data;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    if (kind == CXCursor_VarDecl && search->unit->is_cxx) {
        CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
        search->has_objects |= type.kind == CXType_Record && !clang_isPODType(type);
    }
    if (kind == CXCursor_ReturnStmt && !clang_Cursor_isNull(first_child(cursor)))
        add_last_calls(search, first_child(cursor));
    /* f(); return; */
    if (kind == CXCursor_CallExpr) {
        const struct unit *unit = search->unit;
        struct span next = next_token(unit, next_token(unit, span_of(cursor).end).end);
        if (clang_getCursorKind(parent) == CXCursor_CompoundStmt &&
            token_is(unit, next, "return") && token_is(unit, next_token(unit, next.end), ";"))
            add_last_calls(search, cursor);
    }
    return clang_isExpression(kind) || is_nested_routine(cursor) || kind == CXCursor_CXXTryStmt
               ? CXChildVisit_Continue
               : CXChildVisit_Recurse;
}

static void find_cycles(const struct unit *unit, struct vertex *vertex)
{
    static size_t visited;
    static struct vertex *top;
    vertex->order = vertex->lowest = ++visited;
    vertex->below = top;
    top = vertex;
    FOR_EACH (call, vertex->calls) {
        struct vertex *next = vertex_of(unit, call->callee);
        if (!next->order)
            find_cycles(unit, next);
        if (!next->cycle && next->lowest < vertex->lowest)
            vertex->lowest = next->lowest;
    }
    for (; vertex->lowest == vertex->order && !vertex->cycle; top = top->below)
        top->cycle = vertex->order;
}

void find_tail_recursion(struct unit *unit)
{
    vertices = must(calloc(unit->routines.count + 1, sizeof *vertices));
    FOR_EACH (routine, unit->routines) {
        if (unit->is_cautious || !can_take_part(unit, routine))
            continue;
        struct search search = {unit, routine, vertex_of(unit, routine), false};
        CXCursor body = body_of(routine->cursor);
        clang_visitChildren(body, find_returns, &search);
        if (clang_getCursorResultType(routine->cursor).kind == CXType_Void)
            add_last_calls(&search, body);
        if (search.has_objects || memmem(unit->text + routine->body.start,
                                         routine->body.end - routine->body.start, "pragma omp", 10))
            search.vertex->calls.count = 0;
    }
    FOR_EACH (routine, unit->routines) {
        struct vertex *vertex = vertex_of(unit, routine);
        if (!vertex->order)
            find_cycles(unit, vertex);
        FOR_EACH (call, vertex->calls)
            if (vertex_of(unit, call->callee)->cycle == vertex->cycle)
                routine->hands_over = call->callee->takes_over = true;
    }
}

/* A call in the arguments might take the frame that is meant for the callee. */
static bool recurses_in_arguments(const struct unit *unit, const struct tail_call *call)
{
    size_t count = 0;
    FOR_EACH_OWN_TOKEN (token, unit, call->span) {
        struct routine_matches named = routines_named(unit, token);
        bool takes_over = false;
        FOR_EACH (routine, named)
            takes_over |= (*routine)->takes_over;
        count += takes_over;
    }
    return count > 1;
}

void wrap_tail_calls(struct unit *unit, const struct routine *routine, unsigned number)
{
    const struct vertex *vertex = vertex_of(unit, routine);
    FOR_EACH (call, vertex->calls)
        if (vertex_of(unit, call->callee)->cycle == vertex->cycle &&
            !recurses_in_arguments(unit, call))
            edit_wrap(&unit->edits, call->span.start, call->span.end,
                      format_text("(__prof_hand_over(__prof_frame%u), __prof_frame%u = 0, ", number,
                                  number),
                      format_text(")"));
}
