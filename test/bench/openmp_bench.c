/* What measuring adds to OpenMP's constructs at their finest, and to a lock that is free. */
#include "test/support/bench.h"

#define SOURCE "'" SOURCE_DIR "/test/programs/openmp/overhead.c'"

static void compare(const char *runtime, const char *what, const char *description, int threads)
{
    const char *settings = text_of("OMP_PROC_BIND=true OMP_NUM_THREADS=%d", threads);
    double plain = least_printed(3, text_of("%s ./plain %s", settings, what));
    double measured = least_printed(3, text_of("%s ./measured %s", settings, what));
    report_in_units(text_of("%s: added to %s (%.0f ns)", runtime, description, plain),
                    measured - plain, 0);
}

static void compare_constructs(const char *runtime, const char *compiler)
{
    if (shell("%s -O2 -fopenmp " SOURCE " -o plain", compiler).status)
        return;
    must_run("PROF_CC='%s' prof_cc.sh -O2 -fopenmp " SOURCE " -o measured", compiler);
    compare(runtime, "region", "a region of 1 thread", 1);
    compare(runtime, "region", "a region of 2 threads", 2);
    compare(runtime, "barrier", "a barrier of 2 threads", 2);
    compare(runtime, "task", "a task", 1);
    compare(runtime, "critical", "a critical section", 1);
    compare(runtime, "lock", "a free lock", 1);
}

void run_benchmarks(void)
{
    compare_constructs("libomp", "clang");
    compare_constructs("libgomp", "gcc");
    compare("pthreads", "mutex", "a free mutex", 1);
}
