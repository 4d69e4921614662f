#include "instrumentor/c/constructors.h"

#include <stdlib.h>

#include "instrumentor/c/lexer.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/c/work.h"

static enum CXCursorKind kind_of(const struct routine *routine)
{
    enum CXCursorKind kind = clang_getCursorKind(routine->cursor);
    return kind == CXCursor_FunctionTemplate ? clang_getTemplateCursorKind(routine->cursor) : kind;
}

struct initialisers {
    struct unit *unit;
    struct routine *routine;
    const char *start, *restart;
    LIST_OF(char *) parameters;
    size_t next; /* where the next one may begin; 0 before the list has been found */
    bool is_counted;
    bool follows_member; /* the last child named one */
};

static bool names_parameter(const struct initialisers *list, struct span token)
{
    FOR_EACH (name, list->parameters)
        if (**name && token_is(list->unit, token, *name))
            return true;
    return false;
}

/* An argument that may follow a comma operator with no change of meaning: one that uses a parameter
   or `new` is no constant, null pointer or set of overloads. Empty if there is none. */
static struct span find_plain_argument(const struct initialisers *list, struct span brackets)
{
    const struct unit *unit = list->unit;
    struct span argument = {next_token(unit, brackets.start + 1).start, 0};
    bool is_variable = false;
    for (int depth = 0, angles = 0; argument.start < brackets.end - 1;) {
        struct span token = next_own_token(unit, argument.end ? argument.end : argument.start);
        bool ends = !depth && (token.end >= brackets.end || token_is(unit, token, ","));
        if (ends && angles && token.end < brackets.end)
            break; /* the comma may be a template's */
        if (ends && is_variable && !strchr("{.[", unit->code[argument.start]) &&
            unit->code[argument.end - 1] != '.')
            return argument;
        if (ends) {
            argument = (struct span){next_token(unit, token.end).start, 0};
            is_variable = false;
            continue;
        }
        depth += token_is(unit, token, "( [ {") - token_is(unit, token, ") ] }");
        angles += depth ? 0 : token_is(unit, token, "<") - (angles && token_is(unit, token, ">"));
        is_variable |= names_parameter(list, token) || token_is(unit, token, "new");
        argument.end = token.end;
    }
    return (struct span){0};
}

/* A virtual base's initialiser runs only for the most derived object. */
static bool always_runs(const struct initialisers *list, struct span name, bool is_member)
{
    const struct unit *unit = list->unit;
    size_t start = span_of(clang_getCursorSemanticParent(list->routine->cursor)).start;
    struct span class_head = {start, start + strcspn(unit->code + start, "{")};
    char *text = span_text(unit, name);
    bool runs = is_member || (span_has_token(unit, class_head, text) &&
                              !span_has_token(unit, class_head, "virtual"));
    free(text);
    return runs;
}

/* Even a small routine of the user's may throw. */
static bool does_work(const struct initialisers *list, CXCursor value, struct span brackets)
{
    const struct unit *unit = list->unit;
    FOR_EACH_OWN_TOKEN (token, unit, brackets)
        if (routines_named(unit, token).count &&
            token_is(unit, next_token(unit, token.end), "( < {"))
            return true;
    CXCursor constructor = clang_getCursorReferenced(value);
    return (clang_getCursorKind(constructor) == CXCursor_Constructor &&
            !clang_isPODType(clang_getCursorType(value))) ||
           expression_work(unit, list->routine, brackets) != WORK_NEVER;
}

/* initialiser := name ("(" ... ")" | "{" ... "}"), where `value` is what libclang made of it */
static void probe_initialiser(struct initialisers *list, CXCursor value, bool is_member)
{
    struct unit *unit = list->unit;
    size_t end = span_of(value).end;
    struct span name = {0}, brackets = {0};
    for (int angles = 0; brackets.end < end && list->next < list->routine->body.start;) {
        struct span token = next_token(unit, list->next);
        angles += token_is(unit, token, "<") - token_is(unit, token, ">");
        name = !angles && token_is_name(unit, token) ? token : name;
        if (token_is(unit, token, "( {"))
            token.end = skip_brackets(unit, token.start);
        if (!angles && token.end > token.start + 1 && strchr("({", unit->code[token.start]))
            brackets = token;
        list->next = token.end;
    }
    if (brackets.end < end || token_is(unit, next_token(unit, brackets.end), ".") ||
        !does_work(list, value, brackets))
        return;
    struct span argument = find_plain_argument(list, brackets);
    if (!argument.end)
        return;
    bool counts = !list->is_counted && always_runs(list, name, is_member);
    list->is_counted |= counts;
    edit_wrap(&unit->edits, argument.start, argument.end,
              format_text("((void)__prof_guard(%s), ", counts ? list->start : list->restart),
              format_text(")"));
}

static enum CXChildVisitResult visit(CXCursor child, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct initialisers *list = data;
    enum CXCursorKind kind = clang_getCursorKind(child);
    if (kind == CXCursor_ParmDecl)
        APPEND(list->parameters, spelling_of(child));
    else if (clang_isExpression(kind) && span_of(child).start >= list->next)
        probe_initialiser(list, child, list->follows_member);
    list->follows_member = kind == CXCursor_MemberRef;
    return CXChildVisit_Continue;
}

bool probe_initialisers(struct unit *unit, struct routine *routine, const char *start,
                        const char *restart)
{
    if (kind_of(routine) != CXCursor_Constructor || routine->is_constexpr || unit->is_cautious ||
        routine->choice.kind != SITE_ROUTINE || unit_has_error_in(unit, routine->head))
        return false;
    struct initialisers list = {unit, routine, start, restart,
                                .next = start_of_initialisers(unit, routine)};
    if (list.next)
        clang_visitChildren(routine->cursor, visit, &list);
    FOR_EACH (name, list.parameters)
        free(*name);
    free(list.parameters.items);
    return list.is_counted;
}

bool probe_handlers(struct unit *unit, const struct routine *routine, const struct site *site)
{
    if (kind_of(routine) != CXCursor_Constructor && kind_of(routine) != CXCursor_Destructor)
        return false;
    for (size_t at = routine->body.end;
         at < routine->try_block.end && !routine->choice.is_dynamic;) {
        struct span brace = next_token(unit, skip_brackets(unit, next_token(unit, at).end));
        edit_insert(
            &unit->edits, brace.end,
            frame_text(site, "__prof_leave", entry_text(unit, routine, "__prof_reenter", site)));
        at = skip_brackets(unit, brace.start);
    }
    return true;
}
