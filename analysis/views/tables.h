/* The report that pprof prints when no view is asked for. */
#pragma once

#include "analysis/views/overview.h"

struct table_choice {
    bool summaries_only; /* -s */
    bool extremes;       /* -x */
    bool each_thread;    /* --threads, or node numbers */
    bool metrics_only;   /* --metrics, --derive */
    LIST_OF(struct formula) formulas;
};

void print_tables(const struct report *report, const struct table_choice *choice);

/* -l and -d */
void print_names(const struct report *report);
void print_dump(const struct report *report);
