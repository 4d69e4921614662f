#include "instrumentor/fortran/structure.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/fortran/constructs.h"
#include "instrumentor/fortran/directives.h"
#include "instrumentor/fortran/names.h"

#define SPECIFICATIONS                                                                            \
    "allocatable asynchronous automatic bind( byte character class( codimension common complex "  \
    "contiguous dimension doublecomplex doubleprecision endenum enum equivalence external "       \
    "generic implicit import include intent( integer intrinsic logical namelist optional "        \
    "parameter pointer private procedure protected public real record/ save static target type( " \
    "use value virtual volatile attributes("

enum {
    MOST_NESTED_SCOPES = 100
};

struct reader {
    struct source *source;
    struct scope *scope;
    struct statement *statement;
    unsigned depth;
};

static _Noreturn void lose_track(const struct reader *reader, const char *why)
{
    const struct line *line = line_of(reader->source, reader->statement);
    fail("line %u of %s: %s", line->number, line->file, why);
}

static struct scope *open_scope(struct reader *reader, enum scope_kind kind, struct word name)
{
    if (++reader->depth > MOST_NESTED_SCOPES)
        lose_track(reader, "procedures nest more than 100 deep");
    struct scope *host = reader->scope, *scope = must(calloc(1, sizeof *scope));
    *scope =
        (struct scope){.kind = kind,
                       .host = host,
                       .name = format_text("%s%s%.*s", host->name ? host->name : "",
                                           host->name ? "::" : "", (int)name.length, name.start),
                       .heading = reader->statement,
                       .declarations_go_before = reader->statement->next,
                       .body_starts = reader->statement->next,
                       .saves_locals = reader->source->dialect.saves_locals,
                       .has_implicit_none = host->has_implicit_none};
    if (kind == SCOPE_PROGRAM || kind == SCOPE_PROCEDURE)
        APPEND(reader->source->routines, scope);
    return reader->scope = reader->statement->scope = scope;
}

/* Free form parts a keyword from a name, which tells FUNCTION F(N) from an array FUNCTIONF(N). */
static const char *name_after_keyword(const struct reader *reader, const char *at,
                                      const char *keyword)
{
    const char *name = after(at, keyword);
    return name && name_at(name).length &&
                   (reader->source->dialect.is_fixed_form || follows_blank(reader->statement, name))
               ? name
               : NULL;
}

/* heading := {prefix | type} ("subroutine" name [names] | "function" name names) ...
            | "module procedure" name */
static bool read_procedure_heading(struct reader *reader)
{
    struct scope *host = reader->scope;
    const char *text = reader->statement->text, *at = text, *rest, *name = NULL;
    bool forbids_calls = host->forbids_calls && host->kind != SCOPE_MODULE;
    if (assignment_sign(text))
        return false;
    if (host->kind == SCOPE_MODULE && !host->open_interfaces)
        name = after(text, "moduleprocedure");
    bool is_like_function = false;
    for (; !name; at = rest) {
        is_like_function |= after_any(at, "pure elemental function") != NULL;
        if ((rest = after_any(at, "attributes( launch_bounds( simple"))) {
            forbids_calls = true;
            rest = rest[-1] == '(' ? skip_group(rest - 1) : rest;
        } else if (!(rest = after_any(at, "recursive non_recursive pure impure elemental")) &&
                   !(rest = host->kind == SCOPE_FILE ? NULL : after(at, "module")) &&
                   !(rest = skip_type(at))) {
            break;
        }
    }
    if (!name && !(name = name_after_keyword(reader, at, "subroutine"))) {
        name = name_after_keyword(reader, at, "function");
        rest = name ? skip_name(name) : "";
        rest = *rest == '*' ? skip_digits(rest + 1) : rest;
        if (*rest != '(' || (rest[1] != ')' && !name_at(rest + 1).length))
            return false;
    }
    struct scope *scope = open_scope(
        reader, host->open_interfaces ? SCOPE_INTERFACE_BODY : SCOPE_PROCEDURE, name_at(name));
    scope->forbids_calls = forbids_calls;
    scope->is_like_function = is_like_function;
    declare_procedure(scope, name_at(name));
    if (host->open_interfaces)
        declare_specific(host, host->interface, name_at(name));
    return true;
}

static bool read_unit_heading(struct reader *reader)
{
    const char *text = reader->statement->text, *rest;
    if (read_procedure_heading(reader))
        return true;
    if ((rest = after_keyword(text, "program"))) {
        open_scope(reader, SCOPE_PROGRAM, name_at(rest));
    } else if ((rest = after_keyword(text, "module blockdata"))) {
        declare_module(open_scope(reader, SCOPE_MODULE, name_at(rest)));
    } else if ((rest = after_keyword(text, "submodule("))) {
        /* Its procedures are known to their callers by the module's name. */
        use_module(reader->source, open_scope(reader, SCOPE_MODULE, name_at(rest)), name_at(rest));
        reader->scope->has_unknown_names = true;
    } else if (!after_keyword(text, "include")) {
        struct scope *program = open_scope(reader, SCOPE_PROGRAM, name_at("main"));
        program->declarations_go_before = program->body_starts = reader->statement;
        return false;
    }
    return true;
}

static bool is_end_of_scope(const struct scope *scope, const char *text)
{
    const char *rest = after_keyword(text, "end");
    return rest &&
           (!*rest || after_any(rest, "subroutine function procedure program module submodule") ||
            (scope->kind == SCOPE_MODULE && after(rest, "blockdata")));
}

static void end_body(struct reader *reader)
{
    struct scope *scope = reader->scope;
    if (scope->construct || scope->open_interfaces)
        lose_track(reader, "a construct is still open where the procedure ends");
    scope->body_ends = scope->body_ends ? scope->body_ends : reader->statement;
    scope->part = PART_SUBPROGRAMS;
}

/* Among executable statements, TYPE may also print, or guard a branch of SELECT TYPE. */
static bool opens_type(const struct scope *scope, const char *text)
{
    const char *rest = after_keyword(text, "type");
    if (scope->part != PART_SPECIFICATION &&
        !(scope->construct && after(scope->construct->body, "block")))
        return false;
    if (!rest)
        return after_keyword(text, "structure");
    if (*rest == ',' || *rest == ':')
        return true;
    return name_at(rest).length && !*skip_group(skip_name(rest));
}

static void read_specifics(struct scope *scope, const char *at)
{
    for (struct word name; at && (name = next_name(at, strchr(at, '\0'))).length;
         at = word_end(name))
        declare_specific(scope, scope->interface, name);
}

/* Interface blocks and type definitions. Returns whether the statement belongs to one. */
static bool read_nested_block(struct reader *reader)
{
    struct scope *scope = reader->scope;
    const char *text = reader->statement->text;
    if (scope->open_interfaces) {
        if (after_keyword(text, "endinterface"))
            scope->open_interfaces--;
        else if (!read_procedure_heading(reader))
            read_specifics(scope, after_any(text, "moduleprocedure procedure"));
    } else if (opens_type(scope, text)) {
        scope->open_types++;
        declare_type(scope, text);
    } else if (scope->open_types) {
        if (after_keyword(text, "endtype endstructure"))
            scope->open_types--;
        else
            declare_components(reader->source, reader->statement);
    } else if (after_keyword(text, "interface abstractinterface")) {
        scope->open_interfaces++;
        scope->interface = reader->statement;
    } else {
        return false;
    }
    return true;
}

/* F(I) = ... may be a statement function or an assignment, and an unseen module may decide which.
   In doubt it counts as a statement function, since the entry probe may follow either. */
static bool is_statement_function(struct scope *scope, const char *text)
{
    const char *sign = assignment_sign(text), *at = skip_name(text);
    if (!sign || sign[1] == '>' || *at != '(' || skip_group(at) != sign)
        return false;
    while (*(at = skip_name(at + 1)) == ',')
        ;
    struct meaning meaning = look_up(scope, name_at(text));
    if (*at != ')' || meaning.kind == NAME_ARRAY)
        return false;
    if (meaning.kind == NAME_UNKNOWN)
        return !scope->has_implicit_none && !scope->has_early_entry;
    declare_statement_function(scope, name_at(text));
    return true;
}

static void extend_specification(struct scope *scope, struct statement *statement, bool declares)
{
    if (scope->part != PART_SPECIFICATION)
        return;
    scope->body_starts = statement->next;
    if (declares || !scope->has_statement_function)
        scope->declarations_go_before = statement->next;
}

static bool is_specification(const struct statement *statement)
{
    const char *text = statement->text, *name = after(text, "parameter");
    return after_keyword(text, SPECIFICATIONS) ||
           (name && name_at(name).length && follows_blank(statement, name));
}

static void read_in_body(struct reader *reader)
{
    struct scope *scope = reader->scope;
    struct statement *statement = reader->statement;
    const char *text = statement->text;
    bool specifying = scope->part == PART_SPECIFICATION;
    if (read_nested_block(reader)) {
        extend_specification(scope, statement, true);
    } else if (!strcmp(text, "contains")) {
        end_body(reader);
    } else if (read_construct_name(statement)) {
        scope->part = PART_EXECUTION;
    } else if (is_specification(statement)) {
        declare_names(reader->source, statement);
        extend_specification(scope, statement, true);
    } else if (after_keyword(text, "data format( entry")) {
        if (*text == 'e') {
            statement->kind = STATEMENT_ENTRY;
            scope->has_early_entry |= specifying;
        }
        extend_specification(scope, statement, false);
    } else if (specifying && !statement->label && is_statement_function(scope, text)) {
        scope->has_statement_function = true;
        extend_specification(scope, statement, false);
    } else {
        statement->kind = STATEMENT_ACTION;
        scope->part = PART_EXECUTION;
    }
    if (is_executable(statement) && !read_executable(scope, statement))
        lose_track(reader, "it ends a construct that is not open");
}

static void read_directive(struct scope *scope, struct statement *directive)
{
    if (scope->part != PART_SPECIFICATION)
        return;
    if (is_declarative_directive(directive->text) || scope->open_types || scope->open_interfaces)
        extend_specification(scope, directive, true);
    else if (is_executable_directive(directive->text))
        scope->part = PART_EXECUTION;
}

static void read_statement(struct reader *reader)
{
    struct statement *statement = reader->statement;
    statement->scope = reader->scope;
    statement->outer = reader->scope->construct;
    statement->body = statement->action = statement->text;
    bool is_directive = statement->kind == STATEMENT_DIRECTIVE;
    if (reader->scope->kind == SCOPE_FILE &&
        ((is_directive && !is_executable_directive(statement->text)) || read_unit_heading(reader)))
        return;
    if (is_directive) {
        read_directive(reader->scope, statement);
        return;
    }
    struct scope *scope = reader->scope;
    if (!scope->open_types && is_end_of_scope(scope, statement->text)) {
        end_body(reader);
        scope->end = statement;
        reader->scope = scope->host;
        reader->depth--;
    } else if (scope->part != PART_SUBPROGRAMS) {
        read_in_body(reader);
    } else if (!read_procedure_heading(reader) && !after_keyword(statement->text, "include")) {
        lose_track(reader, "a procedure was expected after CONTAINS");
    }
}

void find_scopes(struct source *source)
{
    struct reader reader = {source, .scope = &source->file};
    size_t index = 0;
    for (struct statement *statement = source->statements; statement; statement = statement->next) {
        statement->index = index++;
        reader.statement = statement;
        if (!statement->is_implied)
            read_statement(&reader);
    }
    if (reader.scope != &source->file)
        lose_track(&reader, "the file ends before its last END statement");
}
