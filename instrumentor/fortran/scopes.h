/* The program units and procedures of a source, and where each one's executable part lies. */
#pragma once

#include "instrumentor/fortran/statement.h"
#include "instrumentor/fortran/syntax.h"
#include "instrumentor/work.h"

enum scope_kind {
    SCOPE_FILE,
    SCOPE_MODULE, /* or a submodule, or BLOCK DATA */
    SCOPE_PROGRAM,
    SCOPE_PROCEDURE,
    SCOPE_INTERFACE_BODY,
};

enum scope_part {
    PART_SPECIFICATION,
    PART_EXECUTION,
    PART_SUBPROGRAMS,
};

struct scope {
    enum scope_kind kind;
    struct scope *host;
    char *name; /* with those of its hosts, as in "heat::step" */

    struct statement *heading; /* its first statement, also in a program that has no name */
    struct statement *declarations_go_before, *body_starts;
    struct statement *body_ends; /* CONTAINS or END */
    struct statement *end;

    bool saves_locals;
    bool forbids_calls; /* it is also compiled for a device, or is SIMPLE */
    bool has_implicit_none;
    bool is_like_function; /* it is one, or is PURE or ELEMENTAL */

    /* See names.h. */
    void *names;
    LIST_OF(struct scope *) used_modules;
    bool has_unknown_names; /* from a module or an INCLUDE file that was not seen */
    unsigned last_search;

    /* While it is being read. */
    enum scope_part part;
    unsigned open_interfaces, open_types;
    bool has_early_entry, has_statement_function;
    struct statement *construct, *interface;

    /* See work.h. */
    enum work work;
    bool knows_work, is_being_read;
    bool has_long_loop, is_recursive, is_in_light_loop, gets_small_number;

    unsigned timer_effect; /* see timers.c */
};

struct source {
    struct dialect dialect;
    line_list lines;
    struct statement *statements;
    struct scope file;
    LIST_OF(struct scope *) routines; /* programs and procedures that have a body */
    void *components;                 /* the names in all the derived types */
    void *read_modules;               /* those that were looked for in module files */
    void *assigned_names;             /* see is_assigned_to */
    size_t last_using_module; /* the index of the heading of the last module with a USE statement */
    bool alters_modules;      /* see plan.c */
};

static inline const struct line *line_of(const struct source *source,
                                         const struct statement *statement)
{
    return &source->lines.items[statement->first_line];
}

/* Over a routine's executable part. */
#define FOR_EACH_STATEMENT(statement, routine)                                 \
    for (struct statement *statement = (routine)->body_starts;                 \
         (statement) != (routine)->body_ends; (statement) = (statement)->next) \
        if ((statement)->scope == (routine))
