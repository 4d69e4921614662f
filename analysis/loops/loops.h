/* Puts a report on the hot loops together. */
#pragma once

#include "analysis/loops/report.h"

/* `run` may be a timed run or a counting run. The other one is `counted`, or with NULL is sought
   beside it. So is `watched`, the run of a --prof-dependences build, unless `run` is one. */
struct loop_report loop_report_of(struct run *run, struct run *counted, struct run *watched);
void loop_report_free(struct loop_report *report);

const char *vectorisation_name(enum vectorisation vectorisation);

/* A sentence on where operations and bytes came from; NULL if there are none. */
const char *counting_method(const struct loop_report *report);
