/* Finds the variables of a routine and what each mention does with one, for its outline. */
#pragma once

#include "instrumentor/c/statements.h"
#include "instrumentor/outline.h"

/* A statement that writes `target` in a way that the runtime must be told of. */
struct special_write {
    struct span statement, target;
    enum operation operation; /* of an update; none for a structure that a call returns */
    bool reads_target_apart;  /* as x = x + 1 does, and x += 1 does not */
    size_t variable;          /* if the target is a whole one; else NO_VARIABLE */
};

struct declared {
    size_t offset;
    CXType type;
    struct span keyword; /* its `register`, or empty */
};

struct routine_outline {
    struct unit *unit;
    const struct routine *routine;
    statement_list statements;
    struct outline outline;
    LIST_OF(struct declared) declarations; /* one for each variable */
    LIST_OF(struct special_write) writes;
    LIST_OF(struct span) copied_arguments; /* structures that are passed by value */
};

/* It leaves the outline's loops to the caller. */
struct routine_outline outline_routine(struct unit *unit, const struct routine *routine);
void routine_outline_free(struct routine_outline *outlined);
