/* Turns expressions into the plain syntax of strides.h. Casts go, and a call of an accessor gives
   way to what it returns, so that m(i, j) becomes m.data[i*n+j]. */
#pragma once

#include "instrumentor/c/unit.h"

/* A name that stands for something else: a C++ reference, or a parameter of an accessor. */
struct alias {
    char *name, *text;
};
typedef LIST_OF(struct alias) alias_list;

void free_aliases(alias_list *aliases);

struct reference {
    char *text;
    size_t end;
    bool has_subscript;
    bool has_member; /* of what a pointer or an alias leads to */
    bool is_call;    /* of a routine of the user's, which may use any memory */
};

/* reference := (name | "(" expression ")") {"[" expression "]" | "." name | "->" name | arguments}
   The caller frees its text. */
struct reference read_reference(const struct unit *unit, const alias_list *aliases, size_t start);

char *plain_expression(const struct unit *unit, const alias_list *aliases, struct span span);

/* The offset of the comma, semicolon or closing bracket that ends it. */
size_t end_of_expression(const struct unit *unit, size_t offset);
