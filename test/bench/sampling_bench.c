/* What sampling and the launcher cost, beside perf, and how quickly runs are listed. */
#include <stdlib.h>

#include "test/support/bench.h"

static void compare_slowdowns(void)
{
    must_run("gcc -O2 -g -o steady " SOURCE_DIR "/test/programs/sampling/steady.c");
    double plain = least_printed(5, "./steady");
    report_figure("sampled run, against the plain one",
                  least_printed(5, "prof run -q ./steady") / plain, "x", 1.02);
    if (have_command("perf") && !shell("perf record -o perf.data true").status)
        report_figure("the same with perf record --call-graph dwarf",
                      least_printed(3, "perf record -q -F 250 --call-graph dwarf ./steady") / plain,
                      "x", 0);
}

void run_benchmarks(void)
{
    compare_slowdowns();
    double added = best_of(20, "prof run -q /bin/true").wall - best_of(20, "/bin/true").wall;
    report_figure("prof run, added to start and exit", 1000 * added, "ms", 0);

    must_run("prof run -q --dir many --run 0 /bin/true && cd many && "
             "seq 3000 | xargs mkdir && for run in $(seq 3000); do ln 0/*.prof $run; done");
    report_figure("prof runs on 3,000 runs, the first time", 1000 * must_run("prof runs many").wall,
                  "ms", 0);
    report_figure("prof runs on 3,000 runs, later", 1000 * best_of(5, "prof runs many").wall, "ms",
                  0);
}
