/* An analysis turns a survey into a result. Registering it gives `pprof --NAME`, the same with
   --json, and the member NAME of the page's data. doc/architecture.md has an example. */
#pragma once

#include "analysis/analyses/survey.h"
#include "analysis/support/registry.h"
#include "analysis/tables/table.h"

struct question {
    const struct survey *survey;
    size_t metric;     /* 0, unless the analysis follows the metric */
    const char *value; /* of its flag, if it takes one */
};

struct analysis {
    const char *name, *help;
    void (*answer)(const struct question *question, struct result *result);
    unsigned needs;      /* enum survey_part */
    bool follows_metric; /* otherwise pprof refuses --metric with it */
    bool is_by_process;  /* in the page, choosing a thread chooses its process */
    const char *value;   /* the name of its flag's value, if any; the page then leaves it out */
};
DECLARE_REGISTRY(analysis);
