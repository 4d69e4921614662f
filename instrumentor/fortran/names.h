/* What the declarations in this source, and the module files that it uses, say of each name: enough
   to tell an array from a function, and a scalar assignment from a hidden loop. */
#pragma once

#include "instrumentor/fortran/scopes.h"

enum name_kind {
    NAME_UNKNOWN, /* it may come from a module that was not seen */
    NAME_UNDECLARED,
    NAME_SCALAR, /* or a function that is declared only by its type */
    NAME_ARRAY,
    NAME_STATEMENT_FUNCTION,
    NAME_TYPE,
    NAME_PROCEDURE,
    NAME_MODULE,
};

enum {
    MANY_ELEMENTS = 1000
};

struct meaning {
    struct word name;
    enum name_kind kind;
    bool is_dummy;
    bool is_elsewhere; /* a procedure whose body is in another source's module */
    unsigned elements; /* of an array; MANY_ELEMENTS if more, or if not plain from the source */
    unsigned value;    /* of a small integer constant; else 0 */
    const struct statement *typed_by; /* its type declaration */
    struct scope *scope; /* of a module, or of a procedure whose body is in this source */
};

void declare_names(struct source *source, const struct statement *specification);
void declare_components(struct source *source, const struct statement *declaration);
void declare_type(struct scope *scope, const char *text);

/* `name` is in the heading, which goes on with the dummy arguments. */
void declare_procedure(struct scope *procedure, struct word name);
void declare_statement_function(struct scope *scope, struct word name);
void declare_module(struct scope *module);
void use_module(struct source *source, struct scope *scope, struct word name);

struct meaning look_up(struct scope *scope, struct word name);

/* Of a literal or a named constant, if that is below MANY_ELEMENTS; else 0. */
unsigned small_value(struct scope *scope, const char *at, const char *end);

/* Components are known by name alone, whatever their type. */
struct meaning look_up_component(const struct source *source, struct word name);

/* Is an element or section of this name assigned to, anywhere in the source? */
bool is_assigned_to(struct source *source, struct word name);

/* The procedure that a reference to `name` calls, if its body is in this source; else NULL. */
struct scope *look_up_body(struct scope *scope, struct word name);
