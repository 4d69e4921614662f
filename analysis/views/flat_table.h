/* TAU's table, for one thread or for a summary of many. */
#pragma once

#include "analysis/views/view.h"

enum summary_kind {
    SUMMARY_TOTAL,
    SUMMARY_MEAN,
    SUMMARY_MIN,
    SUMMARY_MAX
};

void print_summary_table(const struct report *report, const struct totals *totals,
                         enum summary_kind kind);

void print_rule(void);
