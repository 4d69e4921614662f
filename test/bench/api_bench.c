/* The cost of the API, and what tracking adds to the heap's and I/O's calls. */
#include "test/support/bench.h"

#define PROGRAMS SOURCE_DIR "/test/programs/api/"

enum {
    TRIES = 3
};

static double cost(const char *setting, const char *program, const char *work)
{
    return least_printed(TRIES, text_of("%s ./%s %s", setting, program, work));
}

/* Every call is timed, as it is until a timer turns out to be hot and short. */
static void report_call(const char *language, const char *what, const char *work, double target)
{
    report_in_units(text_of("%s: %s", language, what), cost("PROF_THROTTLE=0", language, work),
                    target);
}

static void report_heap(const char *language, const char *what, const char *work)
{
    double plain = cost("", language, work);
    report_in_units(text_of("%s: added to %s", language, what),
                    cost("PROF_TRACK_MEMORY=1", language, work) - plain, 2);
    report_in_units(text_of("%s: the same, with leaks", language),
                    cost("PROF_TRACK_LEAKS=1", language, work) - plain, 5);
}

static void report_language(const char *language, const char *heap_work)
{
    report_call(language, "a handle timer", "handle", 1.1);
    report_call(language, "a named timer", "named", 2);
    report_call(language, "an event by name", "event", 0.5);
    report_call(language, "an event by handle", "event-handle", 0.5);
    report_heap(language, heap_work, "heap");
}

void run_benchmarks(void)
{
    must_run("prof_cc.sh -O2 -pthread " PROGRAMS "costs.c -o C");
    must_run(CONFIGURED_CC " -O2 -pthread -DPROF_DISABLE -I" BUILD_DIR "/include " PROGRAMS
                           "costs.c -o plain");
    report_language("C", "malloc and free");
    report_heap("C", "malloc and free in two threads", "heap 2");
    report_heap("C", "malloc and free among 50,000 blocks", "heap-mixed");
    report_in_units(
        "C: added to malloc and free with no probes, for their stacks",
        cost("prof run -q --track-memory --", "plain", "heap") - cost("", "plain", "heap"), 2);
    report_call("C", "a dynamic phase", "dynamic", 0);
    report_call("C", "a context event by name", "event-context", 0);
    report_in_units("C: added to a write",
                    cost("PROF_TRACK_IO=1", "C", "write") - cost("", "C", "write"), 0);
    report_figure("C: malloc and free with tracking off, over the plain build",
                  cost("", "C", "heap") / cost("", "plain", "heap"), "x", 0);
    if (!*CONFIGURED_FC)
        return;
    must_run("prof_f90.sh -O2 " PROGRAMS "costs.f90 -o Fortran");
    report_language("Fortran", "ALLOCATE and DEALLOCATE");
}
