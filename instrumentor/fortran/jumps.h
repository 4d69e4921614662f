/* Labels, and the statements that branch to them. */
#pragma once

#include "instrumentor/fortran/scopes.h"

struct label {
    unsigned number;
    struct statement *statement;
    size_t first_source, last_source; /* indexes of the statements that branch to it */
};

struct labels {
    LIST_OF(struct label) sorted;
    unsigned last_new;
    bool has_assigned_goto;
};

struct labels find_labels(struct scope *routine);

/* NULL if there is none. */
struct label *find_label(const struct labels *labels, unsigned number);

/* One that the routine does not use. */
unsigned new_label(struct labels *labels);

/* The places in a statement's text that name a label to branch to: in GO TO, arithmetic IF,
   alternate returns, and ERR=, END= and EOR=. Pass NULL first, then the last answer. */
const char *next_branch(const struct statement *statement, const char *previous);

/* For EXIT and CYCLE, the statement that closes their construct; else NULL. */
struct statement *construct_left_by(const struct statement *statement);

bool is_return(const struct statement *statement);
bool jumps_backward(struct scope *routine);

/* May the action `jump`, which is within the DO loop, leave it? */
bool leaves_loop(const struct labels *labels, const struct statement *loop,
                 const struct statement *jump);
