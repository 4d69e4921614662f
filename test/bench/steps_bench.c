/* What watching the time steps costs, and how soon prof top names the culprit of a deadlock. */
#include "test/support/bench.h"
#include "test/support/mpi.h"

#define PROGRAMS SOURCE_DIR "/test/programs/steps"

static void time_steps(const char *what, long work)
{
    const char *command = text_of("./steps even %ld %ld", 60000000 / work, work);
    report_figure(what,
                  best_of(5, command).cpu / best_of(5, text_of("PROF_STEPS=0 %s", command)).cpu,
                  "x", 0);
}

static void time_top(void)
{
    struct test_mpi mpi = test_mpi(CONFIGURED_MPI);
    if (mpi.absence)
        return;
    must_run("prof_cc.sh -O2 -g " PROGRAMS "/hang.c -o hang");
    must_run("timeout 120 %s -n 32 ./hang receive 13 >/dev/null 2>&1 & echo $! >pid; "
             "while [ ! -e hung ] && kill -0 $!; do sleep 0.05; done; sleep 1",
             mpi.launcher);
    struct outcome top = shell("prof top --once | grep '^rank 13: .*look here'");
    shell("kill $(cat pid); while grep -qs '^State:.[RSD]' /proc/$(cat pid)/status; do sleep 0.1; "
          "done");
    must_run("exit %d", top.status);
    report_figure("prof top names the culprit among 32 ranks", top.wall, "s", 5);
}

void run_benchmarks(void)
{
    must_run("prof_cc.sh -O2 -g " PROGRAMS "/steps.c -o steps");
    time_steps("watching steps of 1,700 trips of a short loop", 1300);
    time_steps("watching steps of 39,000 trips", 30000);
    time_top();
}
