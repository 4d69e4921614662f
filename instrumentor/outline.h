/* For --prof-dependences: a routine as its variables, the places that mention them, and its loops.
   The source settles most scalars of the routine's own, which may then stay in registers. The rest
   are named to the runtime, which takes their addresses and so makes the compiler show each access.

   Places are numbers that grow along the text. */
#pragma once

#include <stdbool.h>

#include "instrumentor/support/memory.h"
#include "runtime/probe/watch.h"

#define NO_VARIABLE SIZE_MAX

struct mention {
    enum mention_kind {
        MENTION_READ,
        MENTION_SHOW,   /* read through its address */
        MENTION_PASS,   /* to a routine, which may change it */
        MENTION_CHANGE, /* of a part, or of an unknown kind */
        MENTION_UPDATE, /* see updates.h; the statement's other mentions of it are left out */
        MENTION_DEFINE, /* all of it, whatever it held */
        MENTION_BIND,   /* likewise, for where a Fortran pointer or allocatable leads */
    } kind;
    size_t variable, at;
    size_t reach; /* of a definition: control comes no further than this without passing it */
    enum operation operation;
    unsigned line;
    size_t defined_at; /* the last definition that reaches it, or 0; set by plan_watches */
};

struct outlined_variable {
    char *name;
    size_t scope_start, scope_end;
    bool is_own;     /* the routine declares it, and it lasts for one call */
    bool is_aliased; /* something other than its name may reach it */
    bool is_scalar, is_array, is_composite;
    bool is_pointer;   /* C's, or a container whose elements lie elsewhere */
    bool is_reference; /* C++'s, which may be another name for a variable that the loop changes */
    bool is_constant, takes_no_clause;

    /* Set by plan_watches. */
    bool is_passed;
    bool is_exposed; /* its accesses may be seen at run time */
    LIST_OF(const struct mention *) mentions;
};

struct named_variable {
    size_t variable;
    unsigned flags; /* enum naming */
};

struct outlined_loop {
    size_t start, body, end; /* what runs in each trip starts with the test */
    size_t index;            /* a variable, or NO_VARIABLE */
    enum loop_shape shape;
    const char *file;
    unsigned line, last_line, shape_line;
    size_t step;              /* where the body ends in the step of a while loop's index; or 0 */
    LIST_OF(size_t) counters; /* other variables that the header steps along with the index */
    void *statement;          /* the instrumentor's own; NULL for a loop that gets no marks */

    /* Set by plan_watches. */
    uint64_t key;
    char *plan;
    LIST_OF(struct named_variable) names;
};

struct outline {
    LIST_OF(struct outlined_variable) variables;
    LIST_OF(struct mention) mentions;
    LIST_OF(struct outlined_loop) loops; /* all of them, in order */
    bool has_labels;
    bool may_keep_addresses; /* a routine that it passes a variable to */
    bool names_only_mentioned;
};

void plan_watches(struct outline *outline);

char *naming_text(const struct outline *outline, struct named_variable named);

void outline_free(struct outline *outline);
