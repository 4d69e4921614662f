/* What prof outliers says of a trace. */
#pragma once

#include <jansson.h>

#include "analysis/trace/noise.h"

struct trace_findings {
    struct trace *trace;
    struct noise noise;
};

/* NULL if the run has no trace. It may add regions to the run. */
struct trace_findings *trace_findings_new(struct run *run);
void trace_findings_free(struct trace_findings *findings);

void trace_findings_print(const struct trace_findings *findings, const struct run *run,
                          size_t limit);
json_t *trace_findings_json(const struct trace_findings *findings, size_t most);
