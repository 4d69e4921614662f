#include "instrumentor/c/calls.h"

#include <stdlib.h>

#include "instrumentor/c/device.h"
#include "instrumentor/c/lexer.h"
#include "instrumentor/c/manual_timers.h"
#include "instrumentor/c/names.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/c/sites.h"
#include "instrumentor/c/statements.h"

/* They return twice, or make memory that lasts as long as their block. */
#define UNWRAPPABLE "setjmp _setjmp sigsetjmp __sigsetjmp vfork getcontext swapcontext alloca"

struct search {
    struct unit *unit;
    const struct routine *routine;
    LIST_OF(struct span) closed; /* code whose form a pragma prescribes */
};

/* Under `omp atomic` and in the header of a parallel or simd loop, only some forms are allowed. */
static void find_closed_code(struct search *search)
{
    const struct unit *unit = search->unit;
    const struct source_line *last = line_at(unit, search->routine->body.end);
    for (const struct source_line *line = line_at(unit, search->routine->body.start); line < last;
         line++) {
        const char *pragma = pragma_on(unit, line);
        if (!pragma || !starts_with(pragma, "omp") ||
            !pragma_has(pragma, "atomic simd for loop taskloop"))
            continue;
        statement_list statements = parse_statement(unit, line->offset);
        struct span span = statements.items->span;
        if (!pragma_has(pragma, "atomic simd") && statements.count > 1)
            span.end = statements.items[1].span.start;
        APPEND(search->closed, span);
        free(statements.items);
    }
}

static bool is_closed(const struct search *search, size_t offset)
{
    FOR_EACH (span, search->closed)
        if (span_holds(*span, offset))
            return true;
    return is_in_device_region(search->unit, offset);
}

static void report_call(const struct unit *unit, size_t offset, const char *callee, const char *why)
{
    const struct source_line *line = line_at(unit, offset);
    report_untimed_call(&unit->selection, line->file, line->number, callee, false, why);
}

/* NULL if it has none, or is a constructor or a conversion. */
static char *name_of_callee(const struct unit *unit, CXCursor call, bool *is_constexpr)
{
    CXCursor callee = clang_getCursorReferenced(call);
    enum CXCursorKind kind = clang_getCursorKind(callee);
    if (kind == CXCursor_FunctionDecl || kind == CXCursor_CXXMethod) {
        struct span head = {span_of(callee).start, offset_of(clang_getCursorLocation(callee))};
        *is_constexpr = unit->is_cxx && span_has_token(unit, head, "constexpr consteval");
        return qualified_name(callee);
    }
    if (kind == CXCursor_Constructor || kind == CXCursor_ConversionFunction)
        return NULL;
    /* A pointer, or a name that a template has yet to resolve. */
    struct span span = span_of(first_child(call)), name = {0};
    if (!clang_isExpression(clang_getCursorKind(first_child(call))) ||
        !token_is(unit, next_token(unit, span.end), "("))
        return NULL;
    FOR_EACH_OWN_TOKEN (token, unit, span) {
        if (token_is(unit, token, "< ["))
            break;
        name = token_is_name(unit, token) ? token : name;
    }
    struct routine_matches named = routines_named(unit, name);
    FOR_EACH (routine, named)
        *is_constexpr |= (*routine)->is_constexpr;
    return name.end ? span_text(unit, name) : NULL;
}

static enum CXChildVisitResult find_literal(CXCursor cursor, CXCursor parent, CXClientData found)
{
    (void)parent;
    *(bool *)found |= clang_getCursorKind(cursor) == CXCursor_CompoundLiteralExpr;
    return CXChildVisit_Recurse;
}

static void wrap_in_c(struct unit *unit, CXCursor call, CXCursor parent, const struct site *site)
{
    struct span span = span_of(call);
    bool has_literal = false;
    clang_visitChildren(call, find_literal, &has_literal);
    enum CXCursorKind around = clang_getCursorKind(parent);
    bool is_statement = token_is(unit, next_token(unit, span.end), ";") &&
                        clang_isStatement(around) && around != CXCursor_ReturnStmt;
    size_t before = end_of_previous_token(unit, span.start);
    if (has_literal && is_statement && around == CXCursor_CompoundStmt &&
        !memmem(unit->text + before, span.start - before, "pragma", 6)) {
        /* A compound literal lives as long as its block, so the probe must add none. */
        edit_wrap(&unit->edits, span.start, span.end,
                  format_text("unsigned long __prof_frame%u = __prof_enter(%s);", site->number,
                              site->arguments),
                  format_text("; __prof_exit(__prof_frame%u)", site->number));
    } else if (has_literal && !is_statement) {
        report_untimed(line_at(unit, span.start)->file, line_at(unit, span.start)->number,
                       "this call",
                       "it passes a compound literal, and is not a statement of its own");
    } else {
        char *frame =
            frame_text(site, "__prof_stop", format_text("__prof_enter(%s)", site->arguments));
        edit_wrap(&unit->edits, span.start, span.end, format_text("(__extension__({%s ", frame),
                  format_text(";}))"));
        free(frame);
    }
}

/* Passing an object or a reference through would change how long it lives, so such a call is timed
   to the end of its full expression. */
static void wrap_in_cxx(struct unit *unit, CXCursor call, const struct site *site)
{
    CXType type = clang_getCursorResultType(clang_getCursorReferenced(call));
    enum CXTypeKind kind = clang_getCanonicalType(type).kind;
    bool is_scalar = (kind >= CXType_Bool && kind <= CXType_LongDouble) || kind == CXType_Pointer ||
                     kind == CXType_Enum || kind == CXType_Complex;
    edit_wrap(&unit->edits, span_of(call).start, span_of(call).end,
              is_scalar ? format_text(" __prof_guard(__prof_enter(%s)).__finish(", site->arguments)
                        : format_text("((void)__prof_guard(__prof_enter(%s)), ", site->arguments),
              format_text(")"));
}

/* Why the call cannot be timed, or NULL. */
static const char *obstacle_to(const struct search *search, struct span span, const char *name)
{
    if (search->unit->code[span.end - 1] != ')' || strstr(name, "::operator") ||
        (starts_with(name, "operator") && !is_name_character(name[strlen("operator")])))
        return "it is an operator";
    if (starts_with(name, "__builtin_") || is_listed(name, UNWRAPPABLE))
        return "a probe would change what it does";
    if (is_closed(search, span.start))
        return "the directive above it allows no probe there";
    return timer_effect_of(search->unit, span) ? "it starts or stops a manual timer" : NULL;
}

static void consider(struct search *search, CXCursor call, CXCursor parent)
{
    struct unit *unit = search->unit;
    struct span span = span_of(call);
    bool is_constexpr = false;
    char *name = name_of_callee(unit, call, &is_constexpr);
    if (!name || !selection_times_call(&unit->selection, name, false)) {
        free(name);
        return;
    }
    const char *obstacle =
        is_constexpr ? "it may be part of a constant" : obstacle_to(search, span, name);
    if (obstacle) {
        report_call(unit, span.start, name, obstacle);
    } else {
        struct site site =
            make_site(unit, SITE_CALL, name, (struct span){span.start, span.start + 1}, NULL);
        if (unit->is_cxx)
            wrap_in_cxx(unit, call, &site);
        else
            wrap_in_c(unit, call, parent, &site);
        free(site.arguments);
    }
    free(name);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct search *search = data;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    bool is_constant =
        kind == CXCursor_UnaryExpr || kind == CXCursor_StaticAssert || kind == CXCursor_EnumDecl ||
        kind == CXCursor_TypedefDecl || kind == CXCursor_TypeAliasDecl ||
        (kind == CXCursor_VarDecl &&
         (search->unit->is_cxx ? span_has_token(search->unit, span_of(cursor), "constexpr")
                               : clang_Cursor_getStorageClass(cursor) == CX_SC_Static));
    if (is_constant || is_nested_routine(cursor))
        return CXChildVisit_Continue;
    if (kind == CXCursor_CallExpr)
        consider(search, cursor, parent);
    return CXChildVisit_Recurse;
}

void report_calls(const struct unit *unit, const struct routine *routine, const char *why)
{
    FOR_EACH_OWN_TOKEN (token, unit, inside_of(routine)) {
        if (!token_is_name(unit, token) || !token_is(unit, next_token(unit, token.end), "(") ||
            token_is(unit, token, "if for while switch return sizeof"))
            continue;
        char *name = span_text(unit, token);
        report_call(unit, token.start, name, why);
        free(name);
    }
}

void probe_calls(struct unit *unit, const struct routine *routine)
{
    if (clang_Cursor_isNull(routine->cursor) || routine->is_constexpr) {
        report_calls(unit, routine,
                     routine->is_constexpr ? "its routine is constexpr"
                                           : "libclang could not parse its routine");
        return;
    }
    struct search search = {.unit = unit, .routine = routine};
    find_closed_code(&search);
    clang_visitChildren(body_of(routine->cursor), visit, &search);
    free(search.closed.items);
}
