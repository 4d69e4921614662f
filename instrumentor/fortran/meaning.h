/* What a name stands for. */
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

typedef LIST_OF(struct word) name_list;

struct meaning {
    struct word name;
    enum name_kind kind;
    bool is_dummy;
    bool is_pointer, is_derived; /* known here only of a name from a module file */
    bool is_elsewhere;           /* a procedure whose body is in another source's module */
    unsigned elements; /* of an array; MANY_ELEMENTS if more, or if not plain from the source */
    unsigned value;    /* of a small integer constant; else 0 */
    const struct statement *typed_by; /* its type declaration */
    struct scope *scope; /* of a module, or of a procedure whose body is in this source */
    name_list specifics; /* of a generic interface */
};
