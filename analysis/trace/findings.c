#include "analysis/trace/findings.h"

#include "analysis/support/progress.h"
#include "analysis/trace/open.h"

struct trace_findings *trace_findings_new(struct run *run)
{
    struct trace *trace = trace_open(run);
    if (!trace)
        return NULL;
    struct trace_findings *findings = NEW_ARRAY(struct trace_findings, 1);
    findings->trace = trace;
    findings->noise = noise_find(trace);
    progress_end();
    return findings;
}

void trace_findings_free(struct trace_findings *findings)
{
    if (!findings)
        return;
    noise_free(&findings->noise);
    trace_free(findings->trace);
    free(findings);
}
