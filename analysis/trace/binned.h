/* The timeline that every run has, with all ranks on the same bins. */
#pragma once

#include "analysis/model/selection.h"

enum {
    BINNED_SHARES = ACTIVITY_COUNT + 1 /* by enum activity, ACTIVITY_COMPUTE included */
};

/* They add up to 1, or to less where the row's threads had not begun or had ended. */
struct bin {
    double shares[BINNED_SHARES];
};

/* The mean of neighbouring threads; of one, unless there are many. */
struct binned_row {
    const struct thread *first, *last;
    size_t count;
    struct bin *bins;
    struct bin overall; /* of the time for which they ran */
};

struct binned_timeline {
    double bin_width; /* seconds; the first bin begins with the first process */
    size_t bin_count;
    bool is_by_thread;
    LIST_OF(struct binned_row) rows; /* none for a foreign profile */
    struct binned_row all;
};

/* Of `threads`, it takes the first of each process. If all are of one process, it also takes each
   other one of which it is known when it ran. The bins are at most TIMELINE_BINS. */
struct binned_timeline binned_timeline_of(struct run *run, thread_list threads, size_t bin_count,
                                          size_t most_rows);
void binned_timeline_free(struct binned_timeline *binned);
