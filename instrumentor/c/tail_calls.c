#include "instrumentor/c/tail_calls.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/lexer.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/c/sites.h"
#include "instrumentor/c/work.h"

struct tail_call {
    struct routine *callee; /* NULL if it is in another file, or chosen at run time */
    struct span span;
    bool is_like_caller; /* in its arguments and result */
};

/* A routine in the graph of tail calls, with the marks of Tarjan's search for its cycles. */
struct vertex {
    LIST_OF(struct tail_call) calls;
    LIST_OF(struct routine *) like_callers;
    size_t order, lowest, cycle;
    struct vertex *below; /* on the search's stack */
    bool leads_away;      /* by like calls, to a callee that is unknown */
};

static struct vertex *vertices;

struct search {
    const struct unit *unit;
    struct routine *routine;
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

static bool can_take_part(const struct routine *routine)
{
    enum CXCursorKind kind = clang_getCursorKind(routine->cursor);
    return routine->probe != PROBE_NONE && !routine->try_block.end &&
           (kind == CXCursor_FunctionDecl || kind == CXCursor_CXXMethod ||
            kind == CXCursor_FunctionTemplate || kind == CXCursor_LambdaExpr);
}

/* `declared` may be a reference, which no expression is. */
static bool has_type(CXCursor expression, CXType declared)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(expression));
    return clang_equalTypes(
        type, declared.kind == CXType_LValueReference ? clang_getPointeeType(declared) : declared);
}

static bool is_like_call_of(CXCursor call, const struct routine *routine)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(routine->cursor));
    int count = clang_getNumArgTypes(type);
    if (count != clang_Cursor_getNumArguments(call) || !has_type(call, clang_getResultType(type)))
        return false;
    for (unsigned i = 0; i < (unsigned)count; i++)
        if (!has_type(clang_Cursor_getArgument(call, i), clang_getArgType(type, i)))
            return false;
    return true;
}

/* In a template only the name is known. A lambda recurses by being given itself: f(f, n - 1). */
static struct routine *dependent_callee(const struct search *search, struct span call)
{
    const struct unit *unit = search->unit;
    struct span name = next_token(unit, call.start);
    while (name.start < call.end && !is_called_name(unit, name))
        name = next_token(unit, name.end);
    char *text = span_text(unit, name);
    struct routine_matches named = routines_named(unit, name);
    bool is_own = search->routine->is_lambda
                      ? token_is(unit, next_token(unit, next_token(unit, name.end).end), text)
                      : !strcmp(text, search->routine->short_name) &&
                            (name.start == call.start || named.count == 1) &&
                            span_has_token(unit, search->routine->body, "if ? switch");
    free(text);
    return is_own ? search->routine : named.count == 1 ? named.items[0] : NULL;
}

static void add_call(struct search *search, CXCursor code)
{
    const struct unit *unit = search->unit;
    CXCursor declaration = clang_getCursorReferenced(code);
    enum CXCursorKind kind = clang_getCursorKind(declaration);
    bool is_direct = kind == CXCursor_FunctionDecl ||
                     (kind == CXCursor_CXXMethod && !clang_CXXMethod_isVirtual(declaration));
    struct tail_call call = {is_direct ? routine_declared_by(unit, declaration) : NULL,
                             span_of(code), is_like_call_of(code, search->routine)};
    if (unit->is_cxx && clang_getCursorType(code).kind == CXType_Dependent && !is_direct)
        call.callee = dependent_callee(search, call.span);
    bool is_library = is_direct && (unit_is_system(unit, span_of(declaration).start) ||
                                    starts_with(unit->code + call.span.start, "__builtin"));
    if (call.callee ? can_take_part(call.callee)
                    : call.is_like_caller && !is_library && kind != CXCursor_Constructor &&
                          kind != CXCursor_ConversionFunction)
        APPEND(search->vertex->calls, call);
}

static void add_last_calls(struct search *search, CXCursor code);

/* Compilers also make a loop of n + f(n - 1), by keeping the sum so far. */
static void add_last_operand(struct search *search, CXCursor left, CXCursor right)
{
    const struct unit *unit = search->unit;
    const char *symbol = unit->code + next_token(unit, span_of(left).end).start;
    bool accumulates = strchr("+*", *symbol);
    if (starts_with(symbol, "&&") || starts_with(symbol, "||") || *symbol == ',' ||
        (accumulates && expression_work(unit, search->routine, span_of(left)) == WORK_NEVER))
        add_last_calls(search, right);
    else if (accumulates && expression_work(unit, search->routine, span_of(right)) == WORK_NEVER)
        add_last_calls(search, left);
}

/* Adds the calls after which `code` has nothing left to do. */
static void add_last_calls(struct search *search, CXCursor code)
{
    enum CXCursorKind kind = clang_getCursorKind(code);
    if (kind == CXCursor_CallExpr) {
        add_call(search, code);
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
        if (!call->callee)
            continue;
        struct vertex *next = vertex_of(unit, call->callee);
        if (!next->order)
            find_cycles(unit, next);
        if (!next->cycle && next->lowest < vertex->lowest)
            vertex->lowest = next->lowest;
    }
    for (; vertex->lowest == vertex->order && !vertex->cycle; top = top->below)
        top->cycle = vertex->order;
}

static bool is_on_cycle(const struct unit *unit, const struct vertex *vertex,
                        const struct tail_call *call)
{
    return call->callee && vertex_of(unit, call->callee)->cycle == vertex->cycle;
}

static bool leads_away(const struct unit *unit, const struct tail_call *call)
{
    return call->is_like_caller && (!call->callee || vertex_of(unit, call->callee)->leads_away);
}

static void mark_way_out(const struct unit *unit, struct routine *routine)
{
    struct vertex *vertex = vertex_of(unit, routine);
    if (vertex->leads_away)
        return;
    vertex->leads_away = true;
    FOR_EACH (caller, vertex->like_callers)
        mark_way_out(unit, *caller);
}

static void find_ways_out(struct unit *unit)
{
    FOR_EACH (routine, unit->routines) {
        FOR_EACH (call, vertex_of(unit, routine)->calls) {
            if (leads_away(unit, call))
                mark_way_out(unit, routine);
            else if (call->is_like_caller)
                APPEND(vertex_of(unit, call->callee)->like_callers, routine);
        }
    }
}

void find_tail_recursion(struct unit *unit)
{
    vertices = must(calloc(unit->routines.count + 1, sizeof *vertices));
    FOR_EACH (routine, unit->routines) {
        if (unit->is_cautious || !can_take_part(routine))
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
            if (is_on_cycle(unit, vertex, call) && routine->probe == PROBE_START_AND_STOP)
                call->callee->takes_over =
                    call->callee->probe == PROBE_START_AND_STOP && !call->callee->choice.is_dynamic;
    }
    find_ways_out(unit);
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

static void leave_before(struct unit *unit, struct span call, const char *how, unsigned number)
{
    edit_wrap(&unit->edits, call.start, call.end,
              format_text("(__prof_frame%u ? %s(__prof_frame%u) : (void)0, __prof_frame%u = 0, ",
                          number, how, number, number),
              format_text(")"));
}

/* The call stands twice, so that the compiler sees one with nothing after it. The frame is cleared
   beside that one, or gcc finds too late that an exception there needs no cleanup. */
static void leave_when_deep(struct unit *unit, struct span call, unsigned number)
{
    char *copy = span_text(unit, call), *frame = format_text("__prof_frame%u", number);
    for (char *at = copy; (at = strpbrk(at, "\r\n"));)
        *at = ' ';
    if (strchr(copy, '{') || strstr(copy, "R\""))
        leave_before(unit, call, "__prof_exit", number);
    else
        edit_wrap(
            &unit->edits, call.start, call.end,
            format_text("(!%s || !(%s = __prof_before_tail_call(%s)) ? ((void)(%s = 0), %s) : ",
                        frame, frame, frame, frame, copy),
            format_text(")"));
    free(copy);
    free(frame);
}

bool wrap_tail_calls(struct unit *unit, const struct routine *routine, unsigned number)
{
    const struct vertex *vertex = vertex_of(unit, routine);
    size_t edits = unit->edits.count;
    FOR_EACH (call, vertex->calls) {
        bool recurs = is_on_cycle(unit, vertex, call);
        if (!recurs && leads_away(unit, call))
            leave_when_deep(unit, call->span, number);
        else if (recurs && !recurses_in_arguments(unit, call))
            leave_before(unit, call->span,
                         call->callee->takes_over ? "__prof_hand_over" : "__prof_exit", number);
    }
    return unit->edits.count > edits;
}
