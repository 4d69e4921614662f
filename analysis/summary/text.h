/* The summary of a run, from its survey to its output. */
#pragma once

#include <stdio.h>

#include "analysis/model/run.h"

enum summary_form {
    SUMMARY_AS_PAGE,
    SUMMARY_IN_BRIEF, /* what ran, the verdict, the findings' headlines and the hot spots */
    SUMMARY_AS_JSON
};

void print_summary(FILE *out, struct run *run, enum summary_form form);
