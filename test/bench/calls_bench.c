/* What a call costs, and what the runtime adds to a process, beside the peers that are installed.
   TAU is found by TAU_MAKEFILE, and GPTL on the compiler's own paths. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/system/clock.h"
#include "test/support/bench.h"

#define SOURCE " -O2 -pthread " SOURCE_DIR "/test/programs/runtime/calls.c"

static void time_call(const char *what, const char *command, double target)
{
    report_in_units(what, least_printed(5, command), target);
}

static int ascending(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* The median, in milliseconds, started directly because a shell would take longer. */
static double start_and_exit(const char *program)
{
    double times[201];
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", 1, 0);
    for (size_t i = 0; i < LENGTH(times); i++) {
        const char *words[] = {program, "one", "5", NULL};
        double start = nanoseconds_on(CLOCK_MONOTONIC);
        pid_t child;
        if (!posix_spawn(&child, program, &quiet, NULL, (char **)words, environ))
            waitpid(child, NULL, 0);
        times[i] = (nanoseconds_on(CLOCK_MONOTONIC) - start) / 1e6;
    }
    posix_spawn_file_actions_destroy(&quiet);
    qsort(times, LENGTH(times), sizeof *times, ascending);
    return times[LENGTH(times) / 2];
}

/* Measured by a small parent, since a child's peak is never less than that of its parent. */
static double megabytes(const char *program)
{
    return least_printed(5,
                         text_of("/usr/bin/time -f %%M %s one 1000000 2>&1 >/dev/null", program)) *
           1024 / 1e6;
}

static void time_peers(void)
{
    if (!shell(CONFIGURED_CC " -pg -o gprof" SOURCE).status) {
        time_call("gprof: a counted call", "./gprof one 20000000", 0);
        time_call("gprof: a counted call, two threads", "./gprof threads 5000000", 0);
    }
    if (have_command("uftrace"))
        time_call("uftrace: a timed call", "uftrace record ./gprof one 2000000", 0);
    const char *with_gptl = CONFIGURED_CC " -DWITH_GPTL -o gptl" SOURCE " -lgptl -fopenmp -lm";
    if (!shell("%s || %s -lunwind", with_gptl, with_gptl).status)
        time_call("GPTL: a timed call", "./gptl one 5000000", 0);
    save_file("tau.mk", "include $(TAU_MAKEFILE)\ntau:\n\t$(TAU_CC) -DWITH_TAU $(TAU_INCLUDE) "
                        "$(TAU_DEFS) -o tau" SOURCE " $(TAU_LIBS) $(TAU_CXXLIBS)\n");
    if (getenv("TAU_MAKEFILE") && !shell("make -f tau.mk tau").status) {
        time_call("TAU: a timed call", "TAU_THROTTLE=0 ./tau one 1000000", 0);
        time_call("TAU: a timed call, with call paths",
                  "TAU_THROTTLE=0 TAU_CALLPATH=1 ./tau one 300000", 0);
        time_call("TAU: a throttled call, no longer counted", "./tau one 20000000", 0);
        report_figure("TAU: added to start and exit",
                      start_and_exit("./tau") - start_and_exit("./plain"), "ms", 0);
    }
}

void run_benchmarks(void)
{
    must_run(CONFIGURED_CC " -o plain" SOURCE " && prof_cc.sh --prof-all -o probed" SOURCE);
    time_call("a call with no probe", "./plain one 100000000", 0);
    time_call("a timed call", "PROF_THROTTLE=0 ./probed one 10000000", 1.1);
    time_call("a timed call, five callees in turn", "PROF_THROTTLE=0 ./probed five 10000000", 1.1);
    time_call("a hot call", "./probed one 100000000", 0.1);
    time_call("a hot call, five callees in turn", "./probed five 100000000", 0.1);
    time_call("a hot call, two threads", "./probed threads 100000000", 0.1);
    report_figure("added to start and exit", start_and_exit("./probed") - start_and_exit("./plain"),
                  "ms", 0.9);
    if (!access("/usr/bin/time", X_OK))
        report_figure("added to a small program's memory",
                      megabytes("./probed") - megabytes("./plain"), "MB", 2);
    time_peers();
}
