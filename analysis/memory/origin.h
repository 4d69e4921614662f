/* From the stack of an allocation to the user's line and variable. */
#pragma once

#include "analysis/sampling/stack.h"

struct origin {
    const struct call *call; /* the user's, or else the best there is; NULL if the stack is empty */
    char *names;             /* of the line's variables, parted by ", "; "" if they are unknown */
    uint64_t which;          /* tells the calls apart where there are several names */
    const char *callee;      /* the library's routine that allocated for that call, or NULL */
    bool is_users;
    bool is_temporary; /* of Fortran's */
};

/* It points into `calls`. The caller frees its names. */
struct origin origin_of(const struct run *run, const call_list *calls);

/* "solver.f90:12", or the routine's name where there is no line. The caller frees it. */
char *origin_place(const struct run *run, const struct origin *origin);
