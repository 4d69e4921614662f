/* Java and Julia keep many threads of their own, which mostly sleep. Their work is added to the
   program's, but their sleep is no part of any sum, and no mean is divided by them. */
#include <math.h>

#include "analysis/readers/open.h"
#include "analysis/sampling/samples.h"
#include "analysis/support/text.h"
#include "runtime/format/jit_sections.h"

/* Of the run, for a native library's thread. Those of BLAS spin for a moment as they start. */
#define LEAST_WORK 0.2

enum owner {
    UNKNOWN,
    RUNTIME,
    PROGRAM
};

/* Each language's own library has threads too. Julia's is known by its relative paths. */
static enum owner owner_of(const struct site *site)
{
    const struct code_frame *frame = site->place.frames;
    if (!strcmp(site->module.path, JAVA_MODULE)) {
        for (size_t i = 0; i < site->place.frame_count; i++)
            if (!after_any(frame[i].routine, "( java. jdk.internal. sun."))
                return PROGRAM;
        return RUNTIME;
    }
    if (!strcmp(site->module.path, JULIA_MODULE) ||
        (frame && *frame->routine_file == '/' && ends_with(frame->routine_file, ".jl")))
        return PROGRAM;
    return starts_with(basename(site->module.path), "libjulia") ? RUNTIME : UNKNOWN;
}

/* Marks a thread that was seen in the runtime's code and never in the program's, or in neither
   and hardly ran. Returns the seconds for which it ran. */
static double mark_thread(const struct run *run, struct thread *thread)
{
    struct thread_samples samples = {0};
    thread_samples_load(&samples, run, thread);
    enum owner owner = UNKNOWN;
    double running = 0;
    FOR_EACH (frame, samples.frames) {
        running += frame->running + frame->in_kernel;
        if (frame->site != NONE && owner != PROGRAM)
            owner = owner_of(&samples_of_run(run)->sites.items[frame->site]) ?: owner;
    }
    if (owner == RUNTIME || (owner == UNKNOWN && running < LEAST_WORK * thread->process->wall))
        thread->flags |= THREAD_OF_RUNTIME;
    thread_samples_free(&samples);
    return running;
}

static void mark_threads(struct run *run)
{
    FOR_EACH (process, run->processes) {
        if (!sampled_run_of(run) || !process_section(process, SECTION_JIT_PLACES, NULL))
            continue;
        struct thread *threads = run->threads.items + process->first_thread, *busiest = threads;
        double most = 0;
        bool has_programs = false;
        for (struct thread *thread = threads; thread < threads + process->thread_count; thread++) {
            double running = mark_thread(run, thread);
            has_programs |= !(thread->flags & THREAD_OF_RUNTIME);
            busiest = running > most ? thread : busiest;
            most = fmax(most, running);
        }
        if (!has_programs && process->thread_count)
            busiest->flags &= ~(uint32_t)THREAD_OF_RUNTIME;
    }
}

/* No sample has found it awake. */
static void empty_idle_thread(struct run *run, const struct thread *thread, struct profile *profile)
{
    (void)run;
    if (thread->flags & THREAD_OF_RUNTIME && profile->nodes.count == 1)
        node_amounts(profile, 0)->exclusive = 0;
}

static const struct model_extension runtime_threads = {mark_threads, empty_idle_thread};
REGISTER(model_extension, runtime_threads);
