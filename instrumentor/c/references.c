#include "instrumentor/c/references.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/containers.h"
#include "instrumentor/c/lexer.h"

enum {
    MOST_NESTING = 24,
    MOST_ACCESSOR_NESTING = 4,
    MOST_TEXT = 2000
};

#define NOT_KNOWN "?"

struct context {
    const struct unit *unit;
    const alias_list *aliases;
    const char *object; /* within an accessor, what its members belong to; else NULL */
    unsigned nesting, accessors;
};

static char *translate(struct context in, struct span span);
static struct reference read_chain(struct context in, size_t start);

static void append(char **text, const char *before, const char *middle, const char *after)
{
    char *old = *text;
    *text = strlen(old) > MOST_TEXT ? format_text(NOT_KNOWN)
                                    : format_text("%s%s%s%s", old, before, middle, after);
    free(old);
}

static void replace(char **text, char *by)
{
    free(*text);
    *text = by;
}

size_t end_of_expression(const struct unit *unit, size_t offset)
{
    struct span token = next_token(unit, offset);
    while (token.start < unit->size && !token_is(unit, token, ", ; ) ] }"))
        token = next_token(unit, token_is(unit, token, "( [ {") ? skip_brackets(unit, token.start)
                                                                : token.end);
    return token.start;
}

static struct span inside(const struct unit *unit, size_t bracket)
{
    return (struct span){bracket + 1, skip_brackets(unit, bracket) - 1};
}

/* body := "{" {assertion ";"} "return" expression ";" "}". Empty for any other. Once it has been
   expanded, an assertion starts with a parenthesis. */
static struct span returned_by(const struct unit *unit, CXCursor routine)
{
    CXCursor body = last_child(routine);
    if (clang_getCursorKind(body) != CXCursor_CompoundStmt)
        return (struct span){0};
    struct span token = next_token(unit, span_of(body).start + 1);
    while (token_is(unit, token, "( ;"))
        token = next_token(unit, end_of_expression(unit, token.start) + 1);
    return token_is(unit, token, "return")
               ? (struct span){token.end, end_of_expression(unit, token.end)}
               : (struct span){0};
}

void free_aliases(alias_list *aliases)
{
    FOR_EACH (alias, *aliases) {
        free(alias->name);
        free(alias->text);
    }
    free(aliases->items);
}

static alias_list bind_arguments(struct context in, CXCursor routine, struct span arguments)
{
    alias_list parameters = {0};
    size_t at = arguments.start;
    for (int i = 0; i < clang_Cursor_getNumArguments(routine); i++) {
        size_t end = at < arguments.end ? end_of_expression(in.unit, at) : at;
        char *value = at < end ? translate(in, (struct span){at, end}) : format_text("$default");
        CXCursor parameter = clang_Cursor_getArgument(routine, (unsigned)i);
        APPEND(parameters, (struct alias){spelling_of(parameter), format_text("(%s)", value)});
        free(value);
        at = end + 1;
    }
    return parameters;
}

/* Replaces the reference by what the routine at `callee` returns, if that is all that it does. */
static bool expand_accessor(struct context in, struct reference *reference, const char *object,
                            size_t callee, struct span arguments)
{
    CXCursor declared = clang_getCursorReferenced(cursor_at(in.unit, callee));
    enum CXCursorKind kind = clang_getCursorKind(declared);
    if ((kind == CXCursor_FunctionDecl || kind == CXCursor_CXXMethod) &&
        unit_is_system(in.unit, span_of(declared).start))
        return false;
    CXCursor routine = clang_getCursorDefinition(declared);
    struct span result = clang_Cursor_getNumArguments(routine) < 0 ? (struct span){0}
                                                                   : returned_by(in.unit, routine);
    if (!result.end || in.accessors == MOST_ACCESSOR_NESTING) {
        reference->is_call |= kind != CXCursor_TypedefDecl && kind != CXCursor_TypeAliasDecl;
        return false;
    }
    alias_list parameters = bind_arguments(in, routine, arguments);
    struct context within = {in.unit, &parameters, kind == CXCursor_CXXMethod ? object : "$",
                             in.nesting, in.accessors + 1};
    struct reference element = read_chain(within, result.start);
    if (next_token(in.unit, element.end).start < result.end) {
        char *value = translate(within, result);
        replace(&element.text, format_text("(%s)", value));
        element.has_subscript = element.has_member = false;
        free(value);
    }
    replace(&reference->text, element.text);
    reference->has_subscript |= element.has_subscript;
    reference->is_call |= element.is_call;
    free_aliases(&parameters);
    return true;
}

static void append_group(struct context in, char **text, size_t bracket, const char *opening,
                         const char *closing)
{
    char *content = translate(in, inside(in.unit, bracket));
    append(text, opening, content, closing);
    free(content);
}

/* The last part of a qualified name, and in `end` what follows its template arguments, if it is a
   cast's or a standard function's. */
static struct span read_name(const struct unit *unit, struct span name, size_t *end)
{
    bool is_standard = token_is(unit, name, "std");
    struct span next = next_token(unit, name.end);
    for (; starts_with(unit->code + next.start, "::"); next = next_token(unit, name.end))
        name = next_token(unit, next.start + 2);
    *end = name.end;
    if (token_is(unit, next, "<") &&
        (is_standard || token_is(unit, name, "static_cast reinterpret_cast const_cast"))) {
        size_t stop = next.start + strcspn(unit->code + next.start, "(;");
        *end = unit->code[stop] == '(' ? stop : name.end;
    }
    return name;
}

static const struct alias *find_alias(struct context in, const char *name)
{
    for (size_t i = in.aliases->count; i--;)
        if (!strcmp(in.aliases->items[i].name, name))
            return &in.aliases->items[i];
    return NULL;
}

static bool is_conversion(const struct unit *unit, struct span name)
{
    return token_is(unit, name, "static_cast reinterpret_cast const_cast int long unsigned") ||
           (unit->is_cxx && clang_getCursorKind(cursor_at(unit, name.start)) == CXCursor_TypeRef);
}

/* The state of a reference that is being read. */
struct chain {
    struct reference reference;
    size_t name;         /* the offset of its last name, or 0 */
    unsigned subscripts; /* since that name */
    bool is_alias, is_in_memory;
};

static struct chain read_start(struct context in, size_t start)
{
    const struct unit *unit = in.unit;
    struct span token = next_token(unit, start);
    struct chain chain = {
        {format_text("%s", ""), token.end, false, false, false}, 0, 0, false, false};
    struct reference *reference = &chain.reference;
    if (token_is_name(unit, token))
        token = read_name(unit, token, &reference->end);
    struct span next = next_token(unit, reference->end);
    bool is_called = token_is_name(unit, token) && token_is(unit, next, "(");
    if (token_is(unit, token, "(") || (is_called && is_conversion(unit, token))) {
        size_t bracket = is_called ? next.start : token.start;
        append_group(in, &reference->text, bracket, "(", ")");
        reference->end = skip_brackets(unit, bracket);
        return chain;
    }
    char *name = span_text(unit, token);
    const struct alias *alias = find_alias(in, name);
    bool is_member = in.object && token_is_name(unit, token) && !is_called;
    if (alias)
        append(&reference->text, "", alias->text, "");
    else if (is_member && !strcmp(name, "this"))
        append(&reference->text, "(&", in.object, ")");
    else
        append(&reference->text, is_member ? in.object : "", is_member ? "." : "", name);
    chain.name = token.start;
    chain.is_alias = alias;
    free(name);
    return chain;
}

/* In a[i][j], the row a[i] may lie in place, or be a pointer or a vector that leads to it. */
static void read_subscript(struct context in, struct chain *chain, size_t bracket)
{
    const struct unit *unit = in.unit;
    struct reference *reference = &chain->reference;
    size_t end = skip_brackets(unit, bracket);
    CXType type = {.kind = CXType_Invalid};
    if (chain->name && (chain->is_in_memory || unit->is_cxx))
        type = type_at(unit, chain->name);
    for (unsigned i = 0; i < chain->subscripts; i++)
        type = element_of(type);
    bool is_own_class = type.kind == CXType_Record &&
                        !unit_is_system(unit, span_of(clang_getTypeDeclaration(type)).start);
    if (is_own_class && unit->code[bracket] == '[' &&
        expand_accessor(in, reference, reference->text, end - 1, inside(unit, bracket))) {
        chain->name = 0;
        chain->is_in_memory = reference->has_subscript;
    } else {
        bool is_loaded = chain->is_in_memory && !holds_its_elements(type);
        append_group(in, &reference->text, bracket, is_loaded ? "->[" : "[", "]");
        reference->has_subscript = chain->is_in_memory = true;
    }
    chain->subscripts = chain->name ? chain->subscripts + 1 : 0;
    reference->end = end;
}

/* `name` is empty unless it is a member's. */
static void read_call(struct context in, struct chain *chain, const char *object, struct span name,
                      size_t bracket)
{
    struct reference *reference = &chain->reference;
    struct span arguments = inside(in.unit, bracket);
    size_t callee = name.end ? name.start : arguments.end;
    if (expand_accessor(in, reference, object, callee, arguments)) {
        chain->is_in_memory = reference->has_subscript;
    } else if (token_is(in.unit, name, "at")) {
        read_subscript(in, chain, bracket);
        return;
    } else if (token_is(in.unit, name, "data get begin cbegin size length end cend")) {
        replace(&reference->text, format_text("%s.$part", object));
    } else {
        append(&reference->text, name.end ? ".$call" : "", "", "");
        append_group(in, &reference->text, bracket, "(", ")");
    }
    chain->name = chain->subscripts = 0;
    reference->end = arguments.end + 1;
}

static void read_member(struct context in, struct chain *chain, struct span name, bool is_arrow)
{
    struct reference *reference = &chain->reference;
    struct span next = next_token(in.unit, name.end);
    if (token_is(in.unit, next, "(")) {
        char *object = format_text(is_arrow ? "(%s)[0]" : "%s", reference->text);
        read_call(in, chain, object, name, next.start);
        free(object);
        return;
    }
    char *text = span_text(in.unit, name);
    append(&reference->text, is_arrow ? "->" : ".", text, "");
    free(text);
    reference->has_member |= is_arrow || chain->is_alias;
    chain->is_in_memory |= reference->has_member;
    chain->name = name.start;
    chain->subscripts = 0;
    reference->end = name.end;
}

static struct reference read_chain(struct context in, size_t start)
{
    const struct unit *unit = in.unit;
    struct chain chain = read_start(in, start);
    for (;;) {
        struct span next = next_token(unit, chain.reference.end);
        bool is_arrow = starts_with(unit->code + next.start, "->");
        struct span member = next_token(unit, next.end + is_arrow);
        if (token_is(unit, next, "[")) {
            read_subscript(in, &chain, next.start);
        } else if ((is_arrow || token_is(unit, next, ".")) && token_is_name(unit, member)) {
            read_member(in, &chain, member, is_arrow);
        } else if (token_is(unit, next, "(")) {
            /* The object of operator(), or else the one whose method calls another. */
            bool is_object = !chain.name || type_at(unit, chain.name).kind == CXType_Record;
            char *object = format_text("%s", is_object   ? chain.reference.text
                                             : in.object ? in.object
                                                         : "this");
            read_call(in, &chain, object, (struct span){0}, next.start);
            free(object);
        } else {
            return chain.reference;
        }
    }
}

/* A group is a cast if an operand follows it, or if it ends as the type of a pointer does. */
static bool is_cast(const struct unit *unit, struct span group)
{
    char next = unit->code[next_token(unit, group.end).start];
    return token_is_name(unit, next_token(unit, group.start + 1)) &&
           (is_name_character(next) || next == '(' ||
            unit->code[end_of_previous_token(unit, group.end - 1) - 1] == '*');
}

/* Comparisons and choices keep no stride, and so become the operator ^. */
static size_t append_operator(const struct unit *unit, char **text, struct span token)
{
    const char *at = unit->code + token.start;
    if (starts_with(at, "<<") || starts_with(at, ">>")) {
        append(text, *at == '<' ? "<<" : ">>", "", "");
        return token.start + 2;
    }
    bool is_pair = is_one_of(at, 2, "<= >= == != && ||");
    char *spelling = span_text(unit, token);
    append(text, is_pair || strchr("<>?:", *at) ? "^" : spelling, "", "");
    free(spelling);
    return token.end + is_pair;
}

static char *translate(struct context in, struct span span)
{
    const struct unit *unit = in.unit;
    if (++in.nesting > MOST_NESTING || span.end - span.start > 8 * MOST_TEXT ||
        memchr(unit->code + span.start, '{', span.end - span.start))
        return format_text(NOT_KNOWN);
    char *text = format_text("%s", "");
    for (struct span token; (token = next_token(unit, span.start)).start < span.end;) {
        bool is_group = token_is(unit, token, "(");
        struct span group = {token.start, is_group ? skip_brackets(unit, token.start) : 0};
        if (is_group && is_cast(unit, group)) {
            span.start = group.end;
        } else if (token_is(unit, token, "sizeof")) {
            append(&text, "$size", "", "");
            span.start = skip_brackets(unit, token.end);
        } else if (is_group || token_is_name(unit, token)) {
            struct reference reference = read_chain(in, token.start);
            append(&text, reference.text, "", "");
            free(reference.text);
            span.start = reference.end;
        } else {
            span.start = append_operator(unit, &text, token);
        }
    }
    return text;
}

struct reference read_reference(const struct unit *unit, const alias_list *aliases, size_t start)
{
    return read_chain((struct context){.unit = unit, .aliases = aliases}, start);
}

char *plain_expression(const struct unit *unit, const alias_list *aliases, struct span span)
{
    return translate((struct context){.unit = unit, .aliases = aliases}, span);
}
