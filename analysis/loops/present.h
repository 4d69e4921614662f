/* The loops and the roofline as text and as JSON. */
#pragma once

#include "analysis/json/document.h"
#include "analysis/loops/roofline.h"

void print_loops(const struct loop_report *report, size_t limit);
void print_ceilings(const struct ceilings *ceilings);
void print_roofline(const struct loop_report *report, const struct ceilings *ceilings,
                    size_t limit);

/* `ceilings` may be NULL. */
void put_loop_report(struct json_document *to, const struct loop_report *report,
                     const struct ceilings *ceilings, size_t limit);
