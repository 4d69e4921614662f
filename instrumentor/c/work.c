#include "instrumentor/c/work.h"

#include <search.h>
#include <string.h>

#include "instrumentor/c/lexer.h"
#include "instrumentor/c/library_calls.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/c/trips.h"

#define KEYWORDS                                                                              \
    "if for while switch return else case do catch throw constexpr void bool char short int " \
    "long float double signed unsigned const volatile asm operator static_cast const_cast "   \
    "reinterpret_cast dynamic_cast and or not template typename"
#define UNEVALUATED                                                                       \
    "sizeof alignof _Alignof decltype typeof __typeof __typeof__ noexcept static_assert " \
    "_Static_assert __attribute__ __asm __asm__ __builtin_constant_p"

/* They become a few instructions, for a few bytes. */
#define COPIES "memcpy memmove memset memcmp"

enum {
    LONGEST_TEMPLATE_ARGUMENTS = 200 /* tokens */
};

bool is_called_name(const struct unit *unit, struct span token)
{
    if (!token_is_name(unit, token))
        return false;
    struct span next = next_token(unit, token.end);
    int depth = unit->is_cxx && unit->code[next.start] == '<';
    for (int left = LONGEST_TEMPLATE_ARGUMENTS; depth && left--;) {
        next = next_token(unit, next.end);
        char first = unit->code[next.start];
        if (strchr(";{}", first))
            return false;
        depth += (first == '<') - (first == '>');
        next = depth ? next : next_token(unit, next.end);
    }
    return unit->code[next.start] == '(' && !token_is(unit, token, KEYWORDS);
}

static bool is_cheap(const struct unit *unit, struct span name)
{
    char *text = span_text(unit, name);
    bool cheap =
        *text == '_' ? !ends_with(text, "jmp") && !ends_with(text, "xit") : is_cheap_c_name(text);
    free(text);
    return cheap;
}

static enum work work_of_copy(const struct unit *unit, struct span name)
{
    size_t comma = skip_brackets(unit, name.end) - 1;
    while (comma > name.end && unit->code[comma] != ',')
        comma--;
    struct span size = next_token(unit, comma + 1);
    return token_is(unit, size, "sizeof 1 2 4 8 16") ? WORK_NEVER : WORK_SOMETIMES;
}

/* For a name that no routine of this file has. */
static enum work work_by_declaration(const struct unit *unit, struct span name)
{
    CXCursor callee = clang_getCursorReferenced(cursor_at(unit, name.start));
    enum CXCursorKind kind = clang_getCursorKind(callee);
    if (kind != CXCursor_FunctionDecl && kind != CXCursor_CXXMethod)
        return !unit->is_cxx ? WORK_ALWAYS
               : kind == CXCursor_TypedefDecl || kind == CXCursor_TypeAliasDecl ||
                       kind == CXCursor_TemplateTypeParameter
                   ? WORK_NEVER
                   : WORK_SOMETIMES;
    if (!unit_is_system(unit, offset_of(clang_getCursorLocation(callee))))
        return WORK_ALWAYS;
    if (token_is(unit, name, "min max move forward"))
        return WORK_NEVER;
    if (clang_Cursor_getStorageClass(callee) == CX_SC_Static && kind == CXCursor_FunctionDecl)
        return WORK_NEVER; /* an intrinsic */
    return clang_getCursorKind(clang_getCursorSemanticParent(callee)) == CXCursor_Namespace ||
                   kind == CXCursor_CXXMethod
               ? WORK_SOMETIMES
               : WORK_ALWAYS;
}

struct known_name {
    char *name;
    enum work work;
};

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct known_name *)a)->name, ((const struct known_name *)b)->name);
}

/* Asking libclang is slow. In C++ a name may mean something else next time, so only an answer that
   cannot slow a loop is kept. */
static enum work work_of_foreign(const struct unit *unit, struct span name)
{
    static void *known;
    struct known_name wanted = {span_text(unit, name), WORK_NEVER};
    struct known_name **found = tfind(&wanted, &known, by_name);
    enum work work = found ? (*found)->work : work_by_declaration(unit, name);
    if (found || (unit->is_cxx && work == WORK_ALWAYS)) {
        free(wanted.name);
        return work;
    }
    struct known_name *kept = NEW_ARRAY(struct known_name, 0);
    *kept = (struct known_name){wanted.name, work};
    must(tsearch(kept, &known, by_name));
    return work;
}

static enum work work_of_callee(const struct unit *unit, struct routine *callee)
{
    return callee->is_never_inlined ? WORK_ALWAYS : routine_work(unit, callee);
}

/* Certain only if they all agree. A routine among them most often forwards to another. */
static enum work work_of_namesakes(const struct unit *unit, struct routine_matches named)
{
    struct routine *first = named.items[0];
    if (!first)
        return WORK_SOMETIMES;
    if (!first->knows_namesakes) {
        first->knows_namesakes = true;
        first->namesakes_work = WORK_SOMETIMES;
        enum work work = work_of_callee(unit, first);
        for (size_t i = 1; i < named.count && work != WORK_SOMETIMES; i++)
            work = work_of_callee(unit, named.items[i]) == work ? work : WORK_SOMETIMES;
        first->namesakes_work = work;
    }
    return first->namesakes_work;
}

static enum work work_of_call(const struct unit *unit, struct routine *caller, struct span name)
{
    struct routine_matches named = routines_named(unit, name);
    bool is_member = follows(unit, name.start, ".") || follows(unit, name.start, "->");
    if (!unit->is_cxx && is_member)
        return WORK_ALWAYS;
    if (!named.count)
        return is_cheap(unit, name)           ? WORK_NEVER
               : token_is(unit, name, COPIES) ? work_of_copy(unit, name)
                                              : work_of_foreign(unit, name);
    struct routine *only = named.count == 1 ? named.items[0] : NULL;
    bool is_qualified = is_member || follows(unit, name.start, ":") ||
                        unit->code[next_token(unit, name.end).start] == '<';
    if (only && only->is_being_read && (!is_qualified || follows(unit, name.start, "->"))) {
        caller->is_recursive = true;
        return WORK_ALWAYS;
    }
    enum work work = only ? work_of_callee(unit, only) : work_of_namesakes(unit, named);
    /* The member may be that of a library's class. */
    if (work == WORK_ALWAYS && is_member &&
        !routine_declared_by(unit, clang_getCursorReferenced(cursor_at(unit, name.start))))
        return WORK_SOMETIMES;
    return work;
}

static bool calls_through_pointer(const struct unit *unit, struct span token)
{
    const char *at = unit->code + token.start;
    char next = unit->code[next_token(unit, token.end).start];
    if (*at != '(' || next != '*')
        return *at == ']' && next == '(' && !follows(unit, token.start, "[") &&
               !follows(unit, token.start, "&") && !follows(unit, token.start, "=");
    return unit->code[next_token(unit, skip_brackets(unit, token.start)).start] == '(';
}

enum work expression_work(const struct unit *unit, struct routine *routine, struct span span)
{
    enum work work = WORK_NEVER;
    bool is_conditional = false;
    FOR_EACH_OWN_TOKEN (token, unit, span) {
        const char *at = unit->code + token.start;
        enum work its = WORK_NEVER;
        if (!token_is_name(unit, token)) {
            is_conditional |= *at == '?' || starts_with(at, "&&") || starts_with(at, "||");
            /* In C++ it may be a functor. */
            if (calls_through_pointer(unit, token))
                its = unit->is_cxx ? WORK_SOMETIMES : WORK_ALWAYS;
        } else if (token_is(unit, token, "goto") ||
                   (unit->is_cxx && token_is(unit, token, "new delete"))) {
            bool is_placement = unit->code[next_token(unit, token.end).start] == '(';
            its = *at == 'g' || is_placement ? WORK_SOMETIMES : WORK_ALWAYS;
        } else if (is_called_name(unit, token)) {
            if (token_is(unit, token, UNEVALUATED))
                token.end = skip_brackets(unit, token.end);
            else
                its = work_of_call(unit, routine, token);
        }
        work = more_work(work, is_conditional ? in_branch(its) : its);
        if (work == WORK_ALWAYS)
            break;
    }
    return work;
}

struct reading {
    const struct unit *unit;
    struct routine *routine;
    const struct statement *all;
};

static enum work statement_work(const struct reading *reading, size_t index);

/* A branch that computes a result and returns. A check that only gives up is not one. */
static bool is_fast_path(const struct reading *reading, size_t index)
{
    const struct unit *unit = reading->unit;
    const struct statement *statement = &reading->all[index];
    if (statement->kind != STATEMENT_IF || statement->after == index + 1)
        return false;
    bool returns = false, computes = false;
    FOR_EACH_OWN_TOKEN (token, unit,
                        ((struct span){statement[1].span.start, statement->span.end})) {
        computes |= token_is(unit, token, "= +") ||
                    (returns && token_is_name(unit, token) &&
                     !token_is(unit, token, "void __null nullptr true false else return"));
        returns |= token_is(unit, token, "return");
    }
    /* What is declared inline and ends with a call is leaving the hard case to that. */
    const struct statement *last = &reading->all[statement->after];
    bool ends_in_call = reading->routine->is_inline &&
                        statement->after + 1 == reading->all->after &&
                        last->kind == STATEMENT_OTHER;
    return returns && (computes || ends_in_call);
}

/* Of the statement's own tokens: a simple one's, or a condition's. */
static enum work own_work(const struct reading *reading, size_t index)
{
    const struct statement *all = reading->all, *statement = &all[index];
    struct span span = statement->span;
    if (statement->after > index + 1)
        span.end = all[index + 1].span.start;
    return expression_work(reading->unit, reading->routine, span);
}

static enum work parts_work(const struct reading *reading, size_t index)
{
    const struct statement *all = reading->all;
    enum work work = own_work(reading, index);
    bool may_have_returned = false;
    for (size_t part = index + 1; part < all[index].after; part = all[part].after) {
        enum work its = statement_work(reading, part);
        work = more_work(work, may_have_returned ? in_branch(its) : its);
        may_have_returned = may_have_returned || (its < WORK_ALWAYS && is_fast_path(reading, part));
    }
    return work;
}

static enum work choice_work(const struct reading *reading, size_t index)
{
    const struct statement *all = reading->all;
    enum work some = WORK_NEVER;
    size_t certain = 0;
    for (size_t part = index + 1; part < all[index].after; part = all[part].after) {
        enum work its = statement_work(reading, part);
        some = more_work(some, its);
        certain += its == WORK_ALWAYS;
    }
    return more_work(own_work(reading, index), certain >= 2 ? some : in_branch(some));
}

static enum work statement_work(const struct reading *reading, size_t index)
{
    const struct statement *statement = &reading->all[index];
    if (statement->kind == STATEMENT_IF || statement->kind == STATEMENT_SWITCH)
        return choice_work(reading, index);
    if (!is_loop(reading->unit, statement))
        return parts_work(reading, index);
    bool is_long = !may_be_short(reading->unit, reading->routine, statement->span.start);
    reading->routine->has_long_loop |= is_long;
    reading->routine->may_have_long_loop |=
        is_long || !is_surely_short(reading->unit, reading->routine, statement->span.start);
    return more_work(is_long ? WORK_ALWAYS : WORK_SOMETIMES, parts_work(reading, index));
}

bool has_openmp_construct(const struct unit *unit, struct span body)
{
    const struct source_line *last = line_at(unit, body.end);
    for (const struct source_line *line = line_at(unit, body.start); line < last; line++) {
        const char *pragma = pragma_on(unit, line);
        if (pragma && starts_with(pragma, "omp") &&
            (pragma_has(pragma, "parallel for") || !pragma_has(pragma, "simd atomic")))
            return true;
    }
    return false;
}

enum work routine_work(const struct unit *unit, struct routine *routine)
{
    static unsigned depth;
    if (routine->knows_work || routine->is_being_read || depth >= DEEPEST_CALL)
        return routine->knows_work ? routine->work : WORK_SOMETIMES;
    routine->is_being_read = true;
    depth++;
    statement_list statements = parse_statement(unit, routine->body.start);
    enum work work = statement_work(&(struct reading){unit, routine, statements.items}, 0);
    free(statements.items);
    size_t initialisers = unit->is_cxx ? start_of_initialisers(unit, routine) : 0;
    if (initialisers)
        work = more_work(
            work, expression_work(unit, routine, (struct span){initialisers, routine->body.start}));
    depth--;
    routine->is_being_read = false;
    routine->knows_work = true;
    return routine->work = has_openmp_construct(unit, routine->body) ? WORK_ALWAYS : work;
}

bool is_light_loop(const struct unit *unit, struct routine *routine,
                   const statement_list *statements, size_t index, size_t *body)
{
    const struct statement *all = statements->items;
    if (!is_loop(unit, &all[index]) || all[index].after == index + 1 ||
        is_surely_short(unit, routine, all[index].span.start))
        return false;
    *body = index + 1;
    for (size_t i = *body; i < all[index].after; i++)
        if (is_loop(unit, &all[i]) && !may_be_short(unit, routine, all[i].span.start))
            return false;
    return parts_work(&(struct reading){unit, routine, all}, index) < WORK_ALWAYS;
}
