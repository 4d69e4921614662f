/* Several runs side by side: one figure for each routine and call path in each. Runs are added one
   at a time and need not be kept.

   A time of work is that of the thread that spent most there, since the others wait for it; outside
   an MPI job, the processes' are added up. A time in MPI or in a wait, and a count, are means. */
#pragma once

#include "analysis/analyses/condition.h"

struct series_figures {
    double exclusive, inclusive, calls;
};

/* A routine, or a call path that ends in one. */
struct series_entry {
    uint32_t routine; /* a position in `regions` */
    uint32_t parent;  /* a path, or NONE */
    uint32_t flags;   /* enum figure_flag, from all the runs */
};

struct series_table {
    LIST_OF(struct series_entry) entries;
    LIST_OF(struct series_figures) figures; /* by entry, then by run */
};

struct series_run {
    char *path;
    double total;   /* the wall time; for another metric, its mean per rank */
    size_t threads; /* in the scope; for a sum or one thread, `total` is what they add up to */
    double starved; /* the share of the time that it waited for a CPU */
    double start_and_end; /* the part of `total` that is MPI's */
    int ranks, cores;
    bool is_whole;         /* every rank is there and ran to its end */
    const char *shortfall; /* the first of run_shortfalls, or NULL */
    sentence_list condition;
    LIST_OF(struct fact) facts;
};

/* How a run's threads become one figure. */
struct series_scope {
    enum {
        SERIES_SLOWEST, /* as said above */
        SERIES_MEAN,
        SERIES_SUM,
        SERIES_THREAD /* the sum of those with this rank and number */
    } kind;
    int rank;
    uint32_t thread;
};

/* Starts zeroed, apart from the first four. */
struct series {
    size_t capacity;    /* the runs that will be added */
    const char *metric; /* NULL for the first run's first */
    bool has_paths;     /* cleared if a run has none */
    struct series_scope scope;
    bool is_time, is_bytes;
    LIST_OF(struct series_run) runs;
    LIST_OF(struct region) regions; /* as the latest run to have each names it */
    bool is_inclusive;
    struct series_table routines, paths;

    struct index by_order, by_line, by_step;
    text_list texts;
};

/* Beside a run's own metrics, a series can be of these, which do not suffer from noise. */
#define SERIES_CALLS "calls"
#define SERIES_MEMORY "memory"         /* the peak of the largest process */
#define SERIES_OPERATIONS "operations" /* of a counting run */

/* Exits if the run lacks the metric. */
void series_add(struct series *series, struct run *run);
void series_free(struct series *series);

/* Indexed by run. */
static inline struct series_figures *series_row(const struct series *series,
                                                const struct series_table *table, size_t entry)
{
    return table->figures.items + entry * series->capacity;
}

/* Uneven or serial work shows twice in a run: as itself, and as the others' waiting for it. And
   different routines may be slowest on different ranks. These are what the exclusive amounts of
   work and of waiting must be multiplied by, so that they add up to no more than the run's total.
 */
struct series_weights {
    double work, waiting;
};

struct series_weights series_weights(const struct series *series, size_t run);
double weighted_amount(const struct series *series, size_t entry, size_t run,
                       struct series_weights weights);

/* The analyses of a series read its exclusive amounts; this puts the inclusive ones there. */
void series_make_inclusive(struct series *series);

/* "main => solve". The caller frees it. */
char *series_path_text(const struct series *series, uint32_t path);
