/* Java and Julia keep many threads of their own, which mostly sleep. Their work is added to the
   program's, but their sleep is no part of any sum, and no mean is divided by them. */
#include "analysis/readers/open.h"
#include "analysis/sampling/samples.h"
#include "analysis/support/text.h"
#include "runtime/format/jit_sections.h"

/* Julia's own library has relative paths, and its idle threads wait there. */
static bool is_programs(const struct site *site, bool is_java)
{
    const struct code_frame *frame = site->place.frame_count ? site->place.frames : NULL;
    if (is_java)
        return strcmp(site->module.path, JAVA_MODULE) != 0 || !frame || *frame->routine != '(';
    return !strcmp(site->module.path, JULIA_MODULE) ||
           (frame && *frame->routine_file == '/' && ends_with(frame->routine_file, ".jl"));
}

static bool runs_program(const struct run *run, const struct thread *thread, bool is_java)
{
    struct thread_samples samples = {0};
    thread_samples_load(&samples, run, thread);
    bool does = false;
    FOR_EACH (frame, samples.frames)
        does = does || (frame->site != NONE &&
                        is_programs(&samples_of_run(run)->sites.items[frame->site], is_java));
    thread_samples_free(&samples);
    return does;
}

static bool has_module(const struct process *process, const char *name)
{
    struct cursor in = process_content(process, SECTION_JIT_PLACES);
    return cursor_left(&in) && !strcmp(cursor_text(&in), name);
}

static void mark_threads(struct run *run)
{
    FOR_EACH (process, run->processes) {
        bool is_java = has_module(process, JAVA_MODULE);
        if (!sampled_run_of(run) || (!is_java && !has_module(process, JULIA_MODULE)))
            continue;
        struct thread *threads = run->threads.items + process->first_thread;
        size_t marked = 0;
        for (size_t i = !is_java; i < process->thread_count; i++) {
            if (!runs_program(run, &threads[i], is_java)) {
                threads[i].flags |= THREAD_OF_RUNTIME;
                marked++;
            }
        }
        if (marked && marked == process->thread_count)
            threads->flags &= ~(uint32_t)THREAD_OF_RUNTIME;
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
