/* The finding that threads take turns at Python's global interpreter lock. */
#include <math.h>

#include "analysis/summary/summary.h"

#define LEAST_SHARE 0.05

/* Of one process's threads. */
struct contention {
    double waiting, computing;
    const struct thread_activity *worst;
};

/* If n threads take turns, each waits n - 1 times as long as it computes, and n cores would save
   all but an nth of that work's time. */
static double saving_of(const struct contention *contention)
{
    double waiting = contention->waiting, computing = contention->computing;
    return waiting > 0 ? waiting * fmin(0.5, computing / (computing + waiting)) : 0;
}

/* A thread that only starts the others may wait longest, but its code is not the place to mend. */
static double time_in_turns(const struct thread_activity *thread)
{
    return fmin(thread->waits[WAIT_INTERPRETER], computing_time(thread));
}

static struct contention worst_contention(const struct survey *survey)
{
    struct contention worst = {0}, sum = {0};
    FOR_EACH (thread, survey->activities) {
        if (!sum.worst || sum.worst->thread->process != thread->thread->process)
            sum = (struct contention){.worst = thread};
        sum.waiting += thread->waits[WAIT_INTERPRETER];
        sum.computing += computing_time(thread);
        if (time_in_turns(thread) > time_in_turns(sum.worst))
            sum.worst = thread;
        if (saving_of(&sum) > saving_of(&worst))
            worst = sum;
    }
    return worst;
}

static void find(const struct survey *survey, finding_list *findings)
{
    struct contention contention = worst_contention(survey);
    if (!contention.worst || !is_notable(survey, saving_of(&contention), LEAST_SHARE, true))
        return;
    uint32_t region = run_find_region(
        survey->run, (struct region){KIND_WAIT, construct_label(THREAD_INTERPRETER), "", 0, 0});
    APPEND(*findings,
           (struct finding){
               "interpreter-lock", "Waiting for Python's GIL", saving_of(&contention),
               routine_using(survey, contention.worst->thread, region), region,
               format_text("Only one thread runs Python at a time. The threads of one process "
                           "waited %s in all for the interpreter's lock, and computed for %s.",
                           as_duration(contention.waiting).text,
                           as_duration(contention.computing).text),
               "Run this work in processes (multiprocessing or MPI), or move it into calls that "
               "release the lock, such as numpy's on large arrays.",
               .view = "openmp", .is_wait = true});
}

static const struct finder lock_finder = {find};
REGISTER(finder, lock_finder);
