/* The summary as people read it. */
#pragma once

#include "analysis/summary/summary.h"

void print_summary(FILE *out, const struct summary *summary);

/* A few lines: what ran, the verdict, the hot spots and the findings' headlines. */
void print_brief_summary(FILE *out, struct run *run);
