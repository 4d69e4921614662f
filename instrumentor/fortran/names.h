/* What the declarations in this source, and the module files that it uses, say of each name: enough
   to tell an array from a function, and a scalar assignment from a hidden loop. */
#pragma once

#include "instrumentor/fortran/meaning.h"

void declare_names(struct source *source, const struct statement *specification);
void declare_components(struct source *source, const struct statement *declaration);
void declare_type(struct scope *scope, const char *text);

/* `name` is in the heading, which goes on with the dummy arguments. */
void declare_procedure(struct scope *procedure, struct word name);
void declare_specific(struct scope *scope, const struct statement *interface, struct word name);
void declare_statement_function(struct scope *scope, struct word name);
void declare_module(struct scope *module);
void use_module(struct source *source, struct scope *scope, struct word name);

struct meaning look_up(struct scope *scope, struct word name);

/* The procedures that this source gives the generic name; none if it is not one. */
name_list look_up_specifics(struct scope *scope, struct word name);

/* Of a literal or a named constant, if that is below MANY_ELEMENTS; else 0. */
unsigned small_value(struct scope *scope, const char *at, const char *end);

/* Components are known by name alone, whatever their type. */
struct meaning look_up_component(const struct source *source, struct word name);

/* Is an element or section of this name assigned to, anywhere in the source? */
bool is_assigned_to(struct source *source, struct word name);

/* The procedure that a reference to `name` calls, if its body is in this source; else NULL. */
struct scope *look_up_body(struct scope *scope, struct word name);
