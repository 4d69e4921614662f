#include "analysis/analyses/sleepers.h"

#include "analysis/analyses/activity.h"
#include "analysis/sampling/samples.h"

#define LEAST_ASLEEP 0.99 /* of its time; a thread that does any real work stays */

static bool is_sleeper(struct run *run, const struct thread *thread, struct profile *profile)
{
    bool is_of_runtime = thread->flags & THREAD_OF_RUNTIME;
    if (thread == &run->threads.items[thread->process->first_thread] ||
        !(is_of_runtime || (thread->end > 0 ? hardly_ran(thread) : sampled_run_of(run) != NULL)))
        return false;
    profile_load(profile, run, thread);
    struct thread_activity activity = activity_of(run, thread, profile);
    return is_of_runtime ? activity.total == 0
                         : is_dormant(&activity) && activity.asleep + activity.waits[WAIT_SIGNAL] >=
                                                        LEAST_ASLEEP * activity.total;
}

struct index remove_sleepers(struct run *run)
{
    struct index sleepers = {0};

    struct profile profile = {0};
    FOR_EACH (thread, run->threads)
        if (is_sleeper(run, thread, &profile))
            index_add(&sleepers, thread_key(run, thread->process, thread->number), 0);
    profile_free(&profile);

    size_t kept = 0;
    FOR_EACH (process, run->processes) {
        const struct thread *threads = run->threads.items + process->first_thread;
        process->first_thread = kept;
        for (size_t i = 0; i < process->thread_count; i++)
            if (index_find(&sleepers, thread_key(run, process, threads[i].number)) == NONE)
                run->threads.items[kept++] = threads[i];
        process->thread_count = kept - process->first_thread;
    }
    run->threads.count = kept;
    return sleepers;
}
