#include "instrumentor/c/names.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/lexer.h"

#define NAMELESS_SCOPE "(anonymous namespace)::"

/* A longer list loses its template arguments, and then its last parameters. */
enum {
    LONGEST_PARAMETER_LIST = 48
};

static bool is_operator(const char *name)
{
    return starts_with(name, "operator") && strchr(" \"([+-*/%^&|~!=<>,", name[strlen("operator")]);
}

/* Empty for what has no name. */
static char *own_name(CXCursor declaration)
{
    char *name = spelling_of(declaration);
    if (!is_operator(name))
        name[strcspn(name, "<(")] = '\0';
    return name;
}

/* libclang also gives the variable or the alias that was declared last. */
static bool is_named_scope(enum CXCursorKind kind)
{
    return kind != CXCursor_VarDecl && kind != CXCursor_ParmDecl && kind != CXCursor_TypedefDecl &&
           kind != CXCursor_TypeAliasDecl && kind != CXCursor_TypeAliasTemplateDecl &&
           kind != CXCursor_UsingDeclaration && kind != CXCursor_NamespaceAlias;
}

/* Takes over `name`. Operators are left out as scopes, since a name ends at their symbol. */
static char *within(CXCursor scope, char *name)
{
    for (; clang_isDeclaration(clang_getCursorKind(scope));
         scope = clang_getCursorSemanticParent(scope)) {
        char *outer = own_name(scope);
        if (*outer && !is_operator(outer) && is_named_scope(clang_getCursorKind(scope))) {
            char *longer = format_text("%s::%s", outer, name);
            free(name);
            name = longer;
        }
        free(outer);
    }
    return name;
}

char *qualified_name(CXCursor declaration)
{
    return within(clang_getCursorSemanticParent(declaration), own_name(declaration));
}

/* The declaration as written, less its name and default, for a type that libclang has not got. */
static char *written_type(const struct unit *unit, CXCursor parameter)
{
    struct span span = span_of(parameter);
    size_t name = offset_of(clang_getCursorLocation(parameter));
    if (name > span.start && name < span.end)
        span.end = end_of_previous_token(unit, name);
    char *type = span_text(unit, span), *out = type;
    for (const char *in = type; *in; in++)
        if (!strchr(" \t\n", *in) || !strchr(" \t\n", in[1]))
            *out++ = (char)(strchr("\t\n", *in) ? ' ' : *in);
    *out = '\0';
    return type;
}

struct listing {
    const struct unit *unit;
    FILE *out;
    const char *separator;
    size_t first_offset;
};

static enum CXChildVisitResult list_parameter(CXCursor child, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct listing *listing = data;
    /* Those before the name belong to a result that points to a function. */
    if (clang_getCursorKind(child) != CXCursor_ParmDecl ||
        span_of(child).start < listing->first_offset)
        return CXChildVisit_Continue;
    char *type = clang_isInvalidDeclaration(child) && listing->unit->is_cxx
                     ? written_type(listing->unit, child)
                     : take_string(clang_getTypeSpelling(clang_getCursorType(child)));
    for (char *at; (at = strstr(type, NAMELESS_SCOPE));)
        memmove(at, at + strlen(NAMELESS_SCOPE), strlen(at + strlen(NAMELESS_SCOPE)) + 1);
    fprintf(listing->out, "%s%s", listing->separator, type);
    listing->separator = ", ";
    free(type);
    return CXChildVisit_Continue;
}

static char *list_parameters(const struct unit *unit, const struct routine *routine)
{
    char *text;
    size_t size;
    struct listing listing = {.unit = unit,
                              .out = must(open_memstream(&text, &size)),
                              .separator = "",
                              .first_offset = routine->name_offset};
    fputc('(', listing.out);
    clang_visitChildren(routine->cursor, list_parameter, &listing);
    if (clang_Cursor_isVariadic(routine->cursor))
        fprintf(listing.out, "%s...", listing.separator);
    fputc(')', listing.out);
    fclose(listing.out);
    return text;
}

static void drop_template_arguments(char *text)
{
    char *out = text;
    for (int depth = 0; *text; text++) {
        depth += *text == '<';
        if (!depth)
            *out++ = *text;
        depth -= *text == '>' && depth;
    }
    *out = '\0';
}

static char *with_short_list(const char *name, const char *parameters)
{
    char *list = must(strdup(parameters));
    if (strlen(list) > LONGEST_PARAMETER_LIST)
        drop_template_arguments(list);
    int kept = 0;
    for (int at = 0, depth = 0; at < LONGEST_PARAMETER_LIST - 5 && list[at]; at++) {
        depth += (list[at] == '(') - (list[at] == ')');
        kept = list[at] == ',' && depth == 1 ? at + 2 : kept;
    }
    char *full = strlen(list) <= LONGEST_PARAMETER_LIST && ends_with(list, ")")
                     ? format_text("%s%s", name, list)
                     : format_text("%s%.*s...)", name, kept ? kept : 1, list);
    free(list);
    return full;
}

/* The innermost declaration around an offset. */
static CXCursor scope_at(const struct unit *unit, size_t offset)
{
    CXCursor cursor = cursor_at(unit, offset);
    return clang_isDeclaration(clang_getCursorKind(cursor)) ? cursor
                                                            : clang_getCursorSemanticParent(cursor);
}

static void name_without_types(const struct unit *unit, struct routine *routine, CXCursor scope,
                               char *short_name)
{
    routine->short_name =
        routine->is_lambda ? format_text("lambda@%u", line_at(unit, routine->name_offset)->number)
                           : short_name;
    routine->qualified_name = within(scope, must(strdup(routine->short_name)));
    routine->name = must(strdup(routine->qualified_name));
}

void name_recovered_routine(const struct unit *unit, struct routine *routine, char *short_name)
{
    name_without_types(unit, routine,
                       unit->is_cxx ? scope_at(unit, routine->head.start) : clang_getNullCursor(),
                       short_name);
}

void name_routine(const struct unit *unit, struct routine *routine)
{
    CXCursor scope =
        unit->is_cxx ? clang_getCursorSemanticParent(routine->cursor) : clang_getNullCursor();
    name_without_types(unit, routine, scope, routine->is_lambda ? NULL : own_name(routine->cursor));
    if (routine->is_lambda || (!unit->is_cxx && !unit->options.select_file))
        return;
    routine->parameters = list_parameters(unit, routine);
    routine->result =
        take_string(clang_getTypeSpelling(clang_getCursorResultType(routine->cursor)));
    if (unit->is_cxx && strcmp(routine->name, "main") != 0) {
        free(routine->name);
        routine->name = with_short_list(routine->qualified_name, routine->parameters);
    }
}
