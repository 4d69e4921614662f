/* A text view that a flag of pprof asks for, and that is no plain table; see tables/analysis.h. If
   the run holds nothing for it, it says why on stdout and returns, so that the other views still
   print. */
#pragma once

#include "analysis/analyses/totals.h"
#include "analysis/support/registry.h"
#include "analysis/support/text.h"

enum sort_key {
    SORT_INCLUSIVE,
    SORT_EXCLUSIVE,
    SORT_CALLS,
    SORT_CHILD_CALLS,
    SORT_EXCLUSIVE_PER_CALL,
    SORT_INCLUSIVE_PER_CALL,
    SORT_DEVIATION
};

/* What the user asked pprof for. */
struct report {
    struct run *run;
    thread_list threads; /* those of the chosen nodes, or all */
    size_t sleepers;     /* threads left out; see analyses/sleepers.h */
    size_t metric;
    enum sort_key sort;
    bool is_reversed;
    bool is_brief;        /* no flag of TAU's was given, so the report should fit a screen or two */
    size_t row_limit;     /* for each table; a view says how many rows it left out */
    bool is_limit_asked;  /* by -n */
    bool shows_locations; /* -a */
    bool plain_milliseconds; /* -p */
};

struct view {
    const char *flag;  /* without the dashes */
    const char *value; /* its name in the help, or NULL if the flag takes none */
    const char *help;
    void (*print)(const struct report *report, const char *value);
    bool follows_metric; /* otherwise pprof refuses --metric with it */
};
DECLARE_REGISTRY(view);

/* Whether long names lose their middle from now on. They start out whole. */
void shorten_names(bool does);

/* Prints a region's name, with its file and line if asked for and known. */
void print_region(const struct run *run, uint32_t region, bool with_location);

/* The same, always with its place, for a region of no one run. */
void print_with_place(const struct region *region);

/* A path from path_text. A long one loses its callers' parameters, unless all rows were asked for.
 */
void print_call_path(const char *path, size_t row_limit);

/* "file.c:12", relative to the run's directory where it lies below it; "" if unknown. */
void print_location(const struct run *run, const char *file, uint32_t line);

/* " [estimated]" and the like, for an enum figure_flag; "" for a measured figure. */
const char *figure_mark(uint32_t flags);

/* The same where only the exclusive figure is shown. */
const char *exclusive_mark(uint32_t flags);

/* ", 40% of it asleep", or "" for a part that is too small to mention. */
struct figure sleep_mark(double part);

/* A time with its unit, or a count with commas, as the metric needs. */
struct figure as_amount(const struct run *run, size_t metric, double amount);

/* Says, if any were, how many rows were left out and how to see them. */
void print_left_out(size_t shown, size_t count);

/* The footnote for a "-" in place of a path's calls. */
void explain_uncounted(const struct run *run);

/* Prints a profile's rows with TAU's columns. */
void print_flat_table(const struct report *report, const struct profile *profile);

/* Prints events with TAU's columns. One with a context is named with its path in `profile`. */
void print_event_table(const struct report *report, const struct profile *profile,
                       const struct event *events, size_t count);
