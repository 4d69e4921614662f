/* The probes of one routine while they are being placed, and the Fortran that makes each one.
   runtime/fortran/probes.c has the procedures that they call. */
#pragma once

#include <stdint.h>

#include "instrumentor/fortran/assembly.h"
#include "instrumentor/fortran/jumps.h"
#include "instrumentor/selection.h"

/* A run of statements that is timed: a loop, or a range of lines. */
struct region {
    struct statement *first, *last;
    code opening, closing; /* `closing` also goes before every jump out of it */
    code ending;           /* follows the closing after its last statement */
    size_t order;
    struct region *outer;
};

struct plan {
    struct source *source;
    const struct selection *selection;
    struct scope *routine;
    struct preface *preface;
    struct labels labels;
    LIST_OF(struct region) regions;
    bool has_counts;
    LIST_OF(const char *) timed_calls; /* where their callees are named, in the statement at hand */
    unsigned procedures_used;          /* a bit for each runtime procedure */
    LIST_OF(char *) variables;         /* their declarations */
    const char **compiler;             /* for the first site that is described; then NULL */
};

struct site {
    uint64_t key;
    char *constant; /* its descriptor, as a character constant */
    bool is_dynamic;
};

struct site describe_site(struct plan *plan, char kind, const char *name, const char *path,
                          unsigned line, unsigned last_line);

/* For a routine that is only counted. `count` is from add_count. */
char *count_code(struct plan *plan, const char *count);

/* These keep the caller's node in a local variable, which is the cheapest way. */
char *enter_code(struct plan *plan, struct site site);
char *exit_code(struct plan *plan);

/* These keep it on a stack of the thread's, for where threads or recursive calls would share a
   variable. Key 0 closes whatever was opened last. `trips` is an expression of kind 8. */
char *open_code(struct plan *plan, struct site site);
char *close_code(struct plan *plan, uint64_t key);
char *close_loop_code(struct plan *plan, uint64_t key, const char *trips);

/* The name of a new local variable. */
char *new_variable(struct plan *plan, const char *type);

/* Declares what the code made so far needs. */
void declare_probes(const struct plan *plan);
