#include "instrumentor/fortran/names.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "instrumentor/fortran/module_files.h"

/* They hold no array that a program would assign to. */
#define INTRINSIC_MODULES \
    "iso_c_binding iso_fortran_env ieee_arithmetic ieee_exceptions ieee_features omp_lib prof"

static int by_name(const void *left, const void *right)
{
    struct word a = ((const struct meaning *)left)->name, b = ((const struct meaning *)right)->name;
    return a.length != b.length ? (a.length < b.length ? -1 : 1)
                                : memcmp(a.start, b.start, a.length);
}

static struct meaning *find(void *const *table, struct word name)
{
    struct meaning **found = tfind(&(struct meaning){.name = name}, table, by_name);
    return found ? *found : NULL;
}

static struct meaning *find_or_add(void **table, struct word name, enum name_kind kind)
{
    struct meaning *meaning = find(table, name);
    if (!meaning) {
        meaning = must(malloc(sizeof *meaning));
        *meaning = (struct meaning){.name = name, .kind = kind};
        must(tsearch(meaning, table, by_name));
    }
    return meaning;
}

static struct scope *file_of(struct scope *scope)
{
    while (scope->host)
        scope = scope->host;
    return scope;
}

static unsigned searches;

static struct meaning *search(struct scope *scope, struct word name, unsigned number, bool *unsure)
{
    if (scope->last_search == number)
        return NULL;
    scope->last_search = number;
    *unsure |= scope->has_unknown_names;
    struct meaning *found = find(&scope->names, name);
    for (size_t i = 0; !found && i < scope->used_modules.count; i++)
        found = search(scope->used_modules.items[i], name, number, unsure);
    return found;
}

struct meaning look_up(struct scope *scope, struct word name)
{
    bool unsure = false;
    for (searches++; scope->host; scope = scope->host) {
        const struct meaning *found = search(scope, name, searches, &unsure);
        if (found)
            return *found;
    }
    return (struct meaning){name, .kind = unsure ? NAME_UNKNOWN : NAME_UNDECLARED};
}

struct meaning look_up_component(const struct source *source, struct word name)
{
    const struct meaning *found = find(&source->components, name);
    return found ? *found : (struct meaning){name, .kind = NAME_UNKNOWN};
}

bool is_assigned_to(struct source *source, struct word name)
{
    if (!source->assigned_names) {
        find_or_add(&source->assigned_names, name_at(""), NAME_UNKNOWN);
        for (const struct statement *at = source->statements; at; at = at->next)
            if (*skip_name(at->action) == '(' && assignment_sign(at->action))
                find_or_add(&source->assigned_names, name_at(at->action), NAME_ARRAY);
    }
    return find(&source->assigned_names, name);
}

struct scope *look_up_body(struct scope *scope, struct word name)
{
    struct meaning meaning = look_up(scope, name);
    if (meaning.scope || meaning.is_dummy || meaning.is_elsewhere || meaning.kind == NAME_ARRAY)
        return meaning.scope;
    const struct meaning *external = find(&file_of(scope)->names, name);
    return external && external->kind == NAME_PROCEDURE ? external->scope : NULL;
}

unsigned small_value(struct scope *scope, const char *at, const char *end)
{
    if (at < end && skip_name(at) == end)
        return look_up(scope, name_at(at)).value;
    return skip_digits(at) == end && end - at < 4 ? (unsigned)strtoul(at, NULL, 10) : 0;
}

/* bounds := "(" [lower ":"] upper {"," ...} ")". The lower bound is taken to be near 1. */
static unsigned count_elements(struct scope *scope, const char *at)
{
    unsigned count = 1;
    while (*at == '(' || *at == ',') {
        const char *upper = find_outside_groups(at + 1, ":,");
        upper = *upper == ':' ? upper + 1 : at + 1;
        at = find_outside_groups(upper, ",");
        count *= small_value(scope, upper, at);
        if (!count || count > MANY_ELEMENTS)
            return MANY_ELEMENTS;
    }
    return count;
}

/* entities := entity {"," entity};  entity := name [bounds] ... ["=" value]
   COMMON blocks' names and old initial values, between slashes, are skipped. */
static void declare_entities(void **table, const struct statement *statement, const char *at,
                             enum name_kind kind, const char *shared_bounds)
{
    struct scope *scope = statement->scope;
    bool gives_type = skip_type(statement->text);
    while (*at) {
        if (*at == '/') {
            at = find_outside_groups(at + 1, "/");
            at += *at != '\0';
            continue;
        }
        struct word name = name_at(at);
        const char *bounds = *word_end(name) == '(' ? word_end(name) : shared_bounds;
        at = find_outside_groups(word_end(name), ",/=");
        const char *value = *at == '=' ? at + 1 : NULL;
        at = value ? find_outside_groups(at, ",") : at;
        if (name.length) {
            struct meaning *meaning = find_or_add(table, name, kind);
            unsigned elements = bounds ? count_elements(scope, bounds) : 0;
            if (bounds || meaning->kind < kind)
                meaning->kind = bounds ? NAME_ARRAY : kind;
            if (elements > meaning->elements)
                meaning->elements = elements;
            if (gives_type)
                meaning->typed_by = statement;
            meaning->value = value ? small_value(scope, value, at) : 0;
        }
        at += *at && *at != '/';
    }
}

/* declaration := type [{"," attribute} "::"] entities */
static bool declare_typed(void **table, const struct statement *statement)
{
    const char *text = statement->text, *at = skip_type(text), *bounds = NULL;
    if (!at)
        return false;
    enum name_kind kind = after(text, "procedure") ? NAME_PROCEDURE : NAME_SCALAR;
    if (*find_outside_groups(at, ":") == ':') {
        for (; *at == ','; at = find_outside_groups(at + 1, ",:"))
            bounds = after(at, ",dimension(") ? after(at, ",dimension") : bounds;
        at += strspn(at, ":");
    }
    declare_entities(table, statement, at, kind, bounds);
    return true;
}

/* A name may stand twice: as a type, and as its constructor. */
static void add_symbols(void **table, symbol_list symbols)
{
    FOR_EACH (symbol, symbols) {
        struct meaning *meaning = find_or_add(table, symbol->name, symbol->kind);
        if (symbol->kind == NAME_TYPE ||
            (meaning->kind != NAME_TYPE && symbol->kind >= meaning->kind &&
             symbol->elements >= meaning->elements))
            *meaning = *symbol;
    }
    free(symbols.items);
}

/* From earlier in the source, or else from its module file. NULL if neither has it. */
static struct scope *find_module(struct source *source, struct word name)
{
    const struct meaning *seen = find(&source->file.names, name);
    if (seen && seen->kind == NAME_MODULE)
        return seen->scope->end ? seen->scope : NULL;
    if (!source->dialect.reads_modules || word_is_one_of(name, INTRINSIC_MODULES))
        return NULL;
    struct meaning *module = find_or_add(&source->read_modules, name, NAME_UNDECLARED);
    struct module_file file;
    if (module->kind == NAME_UNDECLARED && read_module_file(&source->dialect, name, &file)) {
        module->scope = must(calloc(1, sizeof *module->scope));
        add_symbols(&module->scope->names, file.symbols);
        add_symbols(&source->components, file.components);
    }
    module->kind = NAME_MODULE;
    return module->scope;
}

void use_module(struct source *source, struct scope *scope, struct word name)
{
    struct scope *module = find_module(source, name);
    if (module)
        APPEND(scope->used_modules, module);
    else if (!word_is_one_of(name, INTRINSIC_MODULES))
        scope->has_unknown_names = true;
}

static void use_name(struct scope *scope, struct word local, struct scope *module, struct word name)
{
    bool unsure = false;
    const struct meaning *found = module ? search(module, name, ++searches, &unsure) : NULL;
    struct meaning *meaning = find_or_add(&scope->names, local, NAME_UNKNOWN);
    if (found) {
        *meaning = *found;
        meaning->name = local;
    }
}

/* use := "use" ["," nature] ["::"] name ["," "only" ":"] [local ["=>" name] {"," ...}] */
static void read_use(struct source *source, struct scope *scope, const char *at)
{
    const char *colons = strstr(at, "::");
    struct word name = name_at(colons ? colons + 2 : at);
    const char *only = after(word_end(name), ",only:");
    if (scope->kind == SCOPE_MODULE)
        source->last_using_module = scope->heading->index;
    if (!only)
        use_module(source, scope, name);
    for (at = only ? only - 1 : word_end(name); *at == ',' || *at == ':';
         at = find_outside_groups(at + 1, ",")) {
        struct word local = name_at(at + 1);
        const char *renamed = after(word_end(local), "=>");
        use_name(scope, local, find_module(source, name), renamed ? name_at(renamed) : local);
        /* The old name is free for another use. */
        if (renamed && !only)
            find_or_add(&scope->names, name_at(renamed), NAME_UNKNOWN);
    }
}

void declare_names(struct source *source, const struct statement *specification)
{
    struct scope *scope = specification->scope;
    const char *text = specification->text, *rest;
    if (declare_typed(&scope->names, specification))
        return;
    if ((rest = after_any(text, "dimension allocatable pointer target common virtual")))
        declare_entities(&scope->names, specification, rest + strspn(rest, ":"), NAME_SCALAR, NULL);
    else if ((rest = after(text, "parameter(")))
        declare_entities(&scope->names, specification, rest, NAME_SCALAR, NULL);
    else if ((rest = after(text, "external")))
        declare_entities(&scope->names, specification, rest + strspn(rest, ":"), NAME_PROCEDURE,
                         NULL);
    else if ((rest = after(text, "use")))
        read_use(source, scope, rest);
    else if ((rest = after(text, "implicit")))
        scope->has_implicit_none = after(rest, "none") && strcmp(rest, "none(external)") != 0;
    else if (after(text, "include"))
        scope->has_unknown_names = true;
    else if (!strcmp(text, "save"))
        scope->saves_locals = true;
}

void declare_components(struct source *source, const struct statement *declaration)
{
    declare_typed(&source->components, declaration);
}

void declare_type(struct scope *scope, const char *text)
{
    const char *colons = strstr(text, "::");
    find_or_add(&scope->names, name_at(colons ? colons + 2 : after_any(text, "type structure")),
                NAME_TYPE);
}

void declare_procedure(struct scope *procedure, struct word name)
{
    struct meaning *meaning = find_or_add(&procedure->host->names, name, NAME_PROCEDURE);
    meaning->kind = NAME_PROCEDURE;
    meaning->scope = procedure->kind == SCOPE_PROCEDURE ? procedure : NULL;
    const char *at = word_end(name), *end = at + strlen(at);
    for (struct word dummy; (dummy = next_name(at, end)).length; at = word_end(dummy))
        if (*word_end(dummy) != '(')
            find_or_add(&procedure->names, dummy, NAME_SCALAR)->is_dummy = true;
    /* Its dummy arguments are declared where its interface is. */
    procedure->has_unknown_names = after(procedure->heading->text, "moduleprocedure");
}

/* A generic name may also be a type's, an intrinsic's or one of its own procedures'. So its key is
   the whole statement, as in "interfacegemm". */
void declare_specific(struct scope *scope, const struct statement *interface, struct word name)
{
    APPEND(find_or_add(&scope->names, name_at(interface->text), NAME_UNDECLARED)->specifics, name);
}

name_list look_up_specifics(struct scope *scope, struct word name)
{
    char *key = format_text("interface%.*s", (int)name.length, name.start);
    name_list specifics = look_up(scope, name_at(key)).specifics;
    free(key);
    return specifics;
}

void declare_statement_function(struct scope *scope, struct word name)
{
    find_or_add(&scope->names, name, NAME_STATEMENT_FUNCTION)->kind = NAME_STATEMENT_FUNCTION;
}

void declare_module(struct scope *module)
{
    struct meaning *meaning = find_or_add(&module->host->names, name_at(module->name), NAME_MODULE);
    meaning->kind = NAME_MODULE;
    meaning->scope = module;
}
