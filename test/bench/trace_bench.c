/* What a trace event costs, and what exporting 100 million of them takes. */
#include <stdlib.h>

#include "test/support/bench.h"
#include "test/support/traces.h"

#define TRACED "rm -rf prof-runs; PROF_TRACE=1 PROF_THROTTLE=0 "

enum {
    CALLS = 6000000,
    MANY_CALLS = 50000000,
};

/* The whole process, so that the last write counts too. */
static void report_cost(const char *what, const char *command, const char *files,
                        double time_target, double size_target)
{
    report_in_units(text_of("%s: an event, writing included", what),
                    best_of(5, command).cpu * 1e9 / (2.0 * CALLS), time_target);
    report_figure(text_of("%s: an event's size", what),
                  atof(must_run("cat %s | wc -c", files).output) / (2.0 * CALLS), "B", size_target);
}

static void report_export(const char *format, const char *path)
{
    struct outcome outcome = must_run("prof export --format %s -o %s", format, path);
    report_figure(text_of("export 100 million events as %s: memory", format),
                  outcome.peak_memory / 1e6, "MB", 64);
    report_figure(text_of("export 100 million events as %s: CPU time", format), outcome.cpu, "s",
                  0);
}

void run_benchmarks(void)
{
    if (!CAN_TRACE)
        return;
    must_run(BUILD_PROBED("calls"));
    report_cost("prof", text_of(TRACED "./app %d", CALLS), "prof-runs/*/*.trace", 1.1, 4);
    if (have_command("uftrace")) {
        must_run(CONFIGURED_CC " -O2 -pg -o peer " TRACE_PROGRAMS "calls.c");
        report_cost("uftrace", text_of("rm -rf uftrace.data; uftrace record ./peer %d", CALLS),
                    "uftrace.data/*.dat", 0, 0);
    }
    must_run(TRACED "./app %d", MANY_CALLS);
    report_export("perfetto", "/dev/null");
    if (HAVE_OTF2)
        report_export("otf2", "archive");
}
