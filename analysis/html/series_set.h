/* The runs of a report side by side, once for each position of the page's switches. */
#pragma once

#include "analysis/analyses/series.h"
#include "analysis/html/page.h"

enum {
    WHOLE_RUN_SCOPES = SERIES_THREAD /* the slowest, the mean and the sum */
};

/* For one scope and one metric. */
struct page_series {
    struct series all;
    struct series ends; /* the first run and the last, if the diff is not of all */
    bool is_lacking;    /* some run has not that metric or that thread */
};

struct series_set {
    size_t count;
    struct page_series
        *items; /* by scope (those of the whole run, then the detailed threads), then by metric */
    struct page_series *usual; /* of the slowest, in the first metric that all runs have */
};

/* Opens each run once, and warns once of each that is not whole. Exits if they share no metric. */
struct series_set series_set_read(const struct page *page);
void series_set_free(struct series_set *set);

static inline struct series *diffed_series(struct page_series *series)
{
    return series->ends.capacity ? &series->ends : &series->all;
}
