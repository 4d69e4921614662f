/* prof waits on generated traces, of which more than half the events are MPI's. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test/support/bench.h"
#include "test/support/made_traces.h"

/* Returns the nanoseconds of CPU time for each event. */
static double report_ring(int ranks, double millions, bool has_targets)
{
    struct made_ring ring = {
        ranks, (int)(millions * 1e6 / 22.3 / ranks), 10, 30000, true, 5000, 1000, .events = 0};
    must_run("rm -rf ring");
    /* A command's peak memory counts that of the process that starts it. */
    if (!fork()) {
        make_ring("ring", &ring);
        _exit(0);
    }
    wait(NULL);
    struct outcome outcome = must_run("prof waits ring");
    const char *what = text_of("%.0f million events on %d ranks", millions, ranks);
    report_figure(text_of("%s: CPU time", what), outcome.cpu, "s", has_targets ? 15 : 0);
    report_figure(text_of("%s: memory", what), outcome.peak_memory / 1e6, "MB", 500);
    return 1e3 * outcome.cpu / millions;
}

void run_benchmarks(void)
{
    if (!HAVE_ZSTD)
        return;
    double usual = report_ring(16, 100, true);
    report_figure("prof predict on those: CPU time",
                  must_run("prof predict --faster physics=2 ring").cpu, "s", 15);
    if (HAVE_MPI)
        report_figure("2 processes against 1, wall time",
                      must_run(CONFIGURED_MPIEXEC " -n 2 prof waits ring").wall /
                          must_run("prof waits ring").wall,
                      "x", 0);
    report_figure("an event on 4,096 ranks against one on 16", report_ring(4096, 100, true) / usual,
                  "x", 0);
    /* It needs 10 GB in TMPDIR. */
    if (getenv("BENCH_HUGE"))
        report_figure("an event of 1,000 million against one of 100",
                      report_ring(256, 1000, false) / usual, "x", 0);
}
