/* The measured process, from its start to its last write, along each axis: its CPU time and peak
   memory at a usual size and at ten times that. */
#include <stdio.h>

#include "test/support/growth.h"
#include "test/support/mock_cuda.h"

#define PROGRAMS SOURCE_DIR "/test/programs/recording/"
#define UNPROBED " --prof-off -O1 -D_GNU_SOURCE -I" SOURCE_DIR " "

#define TRACE "PROF_TRACE=1 PROF_THROTTLE=0"
#define SAMPLING "PROF_SAMPLING=1 PROF_SAMPLING_RATE=5000"

struct axis {
    const char *name;
    int usual;
};

/* clang-format off */
static const struct group {
    const char *title;
    bool is_possible;
    const char *command; /* to be followed by the axis and the size, which is also in $N */
    struct axis axes[16];
} groups[] = {
    {"probes", true, "./serial",
     {{"routines", 10000}, {"children", 10000}, {"hot_routines", 2000}, {"hooked_routines", 10000},
      {"paths", 20000}, {"recursion", 100000}, {"depth", 2000}, {"threads", 300},
      {"threads_in_turn", 500}, {"forks", 30}, {"libraries", 30}, {"snapshots", 10000}}},
    {"C", true, "./serial",
     {{"named_timers", 10000}, {"numbered_timers", 100000}, {"handle_timers", 10000},
      {"nested_timers", 2000}, {"overlapping_timers", 10}, {"unstopped_timers", 100000},
      {"dynamic_timers", 200000}, {"dynamic_phases", 20000}, {"phases", 2000},
      {"parameter_values", 200000}, {"events", 10000}, {"context_events", 10000}, {"facts", 10000},
      {"pauses", 2000}}},
    {"C++", sizeof CONFIGURED_CXX > 1, "./scopes",
     {{"scopes", 10000}, {"nested_scopes", 2000}, {"tau_timers", 10000}, {"tau_iterations", 50000},
      {"tau_mappings", 10000}, {"tau_events", 10000}}},
    {"Fortran", sizeof CONFIGURED_FC > 1, "./names",
     {{"named_timers", 10000}, {"handle_timers", 10000}, {"dynamic_phases", 100000},
      {"events", 10000}, {"facts", 10000}, {"tau_timers", 10000}, {"tau_iterations", 50000}}},
    {"heap", true, "PROF_TRACK_LEAKS=1 ./serial",
     {{"live_blocks", 200000}, {"leaks", 200000}, {"allocation_sites", 10000}, {"huge_blocks", 500},
      {"threads", 200}, {"forks", 30}}},
    {"I/O", true, "ulimit -n $(ulimit -Hn); PROF_TRACK_IO=1 ./serial",
     {{"files", 2000}, {"descriptors", 400}}},
    {"sampling", true, SAMPLING " ./serial",
     {{"spin_in_stacks", 10000}, {"spin_deeply", 2000}, {"libraries", 30}, {"threads", 400},
      {"threads_without_probes", 400}, {"threads_in_turn", 500}}},
    {"trace", HAVE_ZSTD, TRACE " ./serial",
     {{"calls", 500000}, {"routines", 10000}, {"recursion", 100000}, {"depth", 2000},
      {"events", 10000}, {"threads", 300}, {"threads_in_turn", 500}}},
    {"CPU_TIME", true, "PROF_METRICS=CPU_TIME ./serial", {{"paths", 10000}, {"threads", 200}}},
    {"PAPI", HAVE_PAPI, "PROF_METRICS=perf::PAGE-FAULTS:perf::TASK-CLOCK ./serial",
     {{"paths", 5000}, {"threads", 40}, {"threads_in_turn", 100}}},
    {"selection", true, "PROF_SELECT_FILE=excluded$N ./serial", {{"children", 500}}},
    {"counting", true, "PROF_COUNT=1 ./serial",
     {{"code_blocks", 10000}, {"paths", 5000}, {"libraries", 30}, {"threads", 100}}},
    {"OpenMP", true, "OMP_WAIT_POLICY=active ./openmp", {{"regions", 30000}}},
    {"OpenMP", true, "OMP_WAIT_POLICY=passive ./openmp",
     {{"constructs", 1000}, {"threads", 50}, {"tasks", 50000},
      {"locks", 500000}}},
    {"OpenMP trace", HAVE_ZSTD, "OMP_WAIT_POLICY=passive " TRACE " ./openmp",
     {{"constructs", 1000}, {"critical_in_recursion", 5000}}},
    {"MPI", HAVE_MPI, "./mpi",
     {{"requests", 20000}, {"requests_of_waitany", 5000}, {"communicators", 200},
      {"datatypes", 10000}, {"tags", 30000}, {"windows", 100}, {"callers", 10000}}},
    {"MPI trace", HAVE_MPI && HAVE_ZSTD, TRACE " ./mpi",
     {{"requests", 20000}, {"communicators", 200}, {"tags", 30000}}},
    {"GPU", CAN_MOCK_CUDA, "./gpu",
     {{"launches", 50000}, {"kernels", 5000}, {"streams", 20000}, {"launch_sites", 1000},
      {"ranges", 5000}, {"open_ranges", 10000}}},
};
/* clang-format on */

static void build_programs(void)
{
    must_run(CONFIGURED_CC " -c " PROGRAMS "empty_routines.S && prof_cc.sh" UNPROBED PROGRAMS
                           "serial.c empty_routines.o -o serial -pthread -ldl && "
                           "prof_cc.sh -fopenmp" UNPROBED PROGRAMS
                           "openmp.c empty_routines.o -o openmp");
    must_run(CONFIGURED_CC " -shared -fPIC -finstrument-functions " PROGRAMS "plugin.c -o plugin"
                           " && tee $(seq -f %%g.so 0 299) <plugin >/dev/null");
    must_run("for n in 0 500 5000; do { echo BEGIN_EXCLUDE_LIST; seq -f 'routine_%%g_x' 2 2 "
             "$((2 * n)); echo END_EXCLUDE_LIST; } >excluded$n; done");
    if (*CONFIGURED_CXX)
        must_run("prof_cxx.sh" UNPROBED PROGRAMS "scopes.cpp -o scopes");
    if (*CONFIGURED_FC)
        must_run("prof_f90.sh -O1 " PROGRAMS "names.f90 -o names");
    if (HAVE_MPI)
        must_run("prof_cc.sh" UNPROBED PROGRAMS "mpi.c -o mpi");
    if (CAN_MOCK_CUDA)
        must_run(BUILD_MOCK_CUDA " && prof_cc.sh" UNPROBED CUDA_FLAGS " " PROGRAMS "gpu.c -o gpu "
                                 "-L. -Wl,--no-as-needed,-rpath,$PWD -l:libcuda.so.1 -lmock -ldl");
}

static struct outcome cost_of(const void *command, int size, int tries)
{
    struct outcome best = best_of(tries, text_of("N=%d; %s $N", size, (const char *)command));
    must_run("rm -r prof-runs");
    return best;
}

void run_benchmarks(void)
{
    build_programs();
    for (const struct group *group = groups; group < groups + LENGTH(groups); group++) {
        if (!group->is_possible)
            printf("  %s: skipped, since prof was built without what it needs\n", group->title);
        for (const struct axis *axis = group->axes; group->is_possible && axis->name; axis++)
            measure_growth(text_of("%s: %s", group->title, axis->name), axis->usual, cost_of,
                           text_of("%s %s", group->command, axis->name));
    }
    report_growth();
}
