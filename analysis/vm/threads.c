/* Java and Julia keep many threads of their own, which mostly sleep. Their work is added to the
   program's, but their sleep is no part of any sum, and no mean is divided by them. */
#include <math.h>

#include "analysis/readers/open.h"
#include "analysis/sampling/samples.h"
#include "analysis/support/text.h"
#include "analysis/symbols/jit_places.h"
#include "runtime/format/jit_sections.h"

/* Of the run, for a native library's thread. Those of BLAS spin for a moment as they start. */
#define LEAST_WORK 0.2

#define JAVA_LIBRARY "( java. jdk.internal. sun."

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
            if (!after_any(frame[i].routine, JAVA_LIBRARY))
                return PROGRAM;
        return RUNTIME;
    }
    if (!strcmp(site->module.path, JULIA_MODULE) ||
        (frame && *frame->routine_file == '/' && ends_with(frame->routine_file, ".jl")))
        return PROGRAM;
    return is_julia_runtime(site->module.path) ? RUNTIME : UNKNOWN;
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

/* Of a region that samples have found in a process that has either runtime. */
static bool is_of_library(const struct region *region)
{
    return after_any(region->name, JAVA_LIBRARY) ||
           (*region->file != '/' && ends_with(region->file, ".jl"));
}

/* A pool's thread that waits for a task sleeps with nothing of the program on its stack. The first
   thread may do so for a script, which has no frame. */
static void drop_idle_time(struct run *run, const struct thread *thread, struct profile *profile)
{
    if (thread->flags & THREAD_OF_RUNTIME && profile->nodes.count == 1)
        node_amounts(profile, 0)->exclusive = 0; /* no sample has found it awake */
    if (!thread->number || !process_section(thread->process, SECTION_JIT_PLACES, NULL))
        return;
    bool *is_in_program = NEW_ARRAY(bool, profile->nodes.count);
    for (uint32_t i = 1; i < profile->nodes.count; i++) {
        struct node *node = &profile->nodes.items[i];
        const struct region *region = &run->regions.items[node->region];
        is_in_program[i] = is_in_program[node->parent] || !is_of_library(region);
        if (!is_in_program[i] && region->kind == KIND_WAIT)
            node_amounts(profile, i)->exclusive = node->asleep = 0;
    }
    free(is_in_program);
}

static const struct model_extension runtime_threads = {mark_threads, drop_idle_time};
REGISTER(model_extension, runtime_threads);
