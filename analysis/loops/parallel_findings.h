#pragma once

#include "analysis/loops/report.h"
#include "analysis/summary/summary.h"

void find_parallel_findings(const struct survey *survey, const struct loop_report *report,
                            finding_list *findings);

/* Without Fortran's continuation lines. The caller frees it. */
char *directive_on_one_line(const char *directive);
