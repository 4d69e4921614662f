/* Classes a loop's array references by how their addresses change from one trip to the next.

   An instrumentor lists what the loop's text does, in order. Expressions are in C's syntax, with no
   blanks or casts. A Fortran element is a[i,j], whose first subscript is the fastest. An element
   that leads to a row elsewhere, as a pointer does, is followed by an arrow: rows[i]->[j]. */
#pragma once

#include "instrumentor/support/errors.h"
#include "instrumentor/support/memory.h"
#include "instrumentor/support/strings.h"
#include "runtime/probe/site.h"

struct loop_action {
    enum {
        ACTION_STEP,   /* adds `text` to `name` */
        ACTION_ASSIGN, /* gives `name` the value `text`, or with NULL one that is not known */
        ACTION_ACCESS, /* reads or writes the element `text`, which the user knows as `name` */
    } kind;
    char *name, *text;
    bool is_conditional;
    bool is_minor; /* an access that is no array's unless it moves, as p->x is */
};

struct loop_text {
    const char *file;
    unsigned line, last_line, depth; /* the timed loop has depth 0 */
    LIST_OF(struct loop_action) actions;
    /* Its own first exit, or else its first branch. The text is NULL if it has neither. */
    struct loop_branch {
        char *text;
        unsigned line;
        bool exits;
    } branch;
};

/* One for each action; only those of accesses mean anything. The caller frees them. */
enum access_pattern *class_accesses(const struct loop_text *loop);
