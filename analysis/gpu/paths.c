#include "analysis/gpu/paths.h"

#include <stdio.h>

#include "analysis/sampling/probed_routines.h"
#include "analysis/sampling/stack.h"
#include "analysis/support/text.h"

/* nvcc reaches the driver through a host routine named as the kernel is, then a stub, then the CUDA
   runtime, which is usually linked statically. */
static size_t count_users_callers(const struct run *run, const uint32_t *callers, size_t count,
                                  uint32_t call, uint32_t work)
{
    const struct region *regions = run->regions.items;
    size_t kept = 0;
    for (; kept < count; kept++) {
        const struct region *caller = &regions[callers[kept]];
        if (strstr(caller->name, "__device_stub_") || starts_with(caller->name, "__cuda") ||
            starts_with(caller->name, "libcudart_static") ||
            bare_name_key(caller->name) == bare_name_key(regions[call].name))
            break;
    }
    return kept - (kept > 1 && bare_name_key(regions[callers[kept - 1]].name) ==
                                   bare_name_key(regions[work].name));
}

void name_python_callers(const struct run *run, const struct thread *thread,
                         struct gpu_recorded *recorded)
{
    struct thread_samples stacks = {0};
    call_list calls = {0};
    if (!call_stacks_load(&stacks, run, thread))
        return;
    FOR_EACH (tally, recorded->tallies) {
        if (tally->thread != thread->number || tally->python_stack - 1 >= stacks.frames.count)
            continue;
        stack_calls(&calls, samples_of_run(run), &stacks,
                    &stacks.frames.items[tally->python_stack - 1]);
        calls.count =
            calls_up_to_python(&calls) ?: calls_before_library(&calls, samples_of_run(run));
        tally->first_caller = recorded->callers.count;
        FOR_EACH (call, calls)
            if (call->region != NONE)
                APPEND(recorded->callers, call->region);
        tally->caller_count = recorded->callers.count - tally->first_caller;
    }
    free(calls.items);
    thread_samples_free(&stacks);
}

static bool is_named_by_user(const struct region *region)
{
    return region->kind == KIND_TIMER || region->kind == KIND_PHASE;
}

/* Where the callers come from the stack, their order among the timers is unknown: timers go first.
 */
struct launch_path launch_path_of(const struct run *run, const struct profile *profile,
                                  const struct gpu_recorded *recorded,
                                  const struct gpu_tally *tally)
{
    if (!profile || !tally->node || tally->node >= profile->nodes.count)
        return (struct launch_path){copy_text(""), NONE};
    const struct region *regions = run->regions.items;
    const struct node *nodes = profile->nodes.items;
    LIST_OF(uint32_t) inner_first = {0}, steps = {0};
    for (uint32_t node = tally->node; node; node = nodes[node].parent)
        if (regions[nodes[node].region].kind != KIND_WAIT) /* where helpers take up tasks */
            APPEND(inner_first, nodes[node].region);
    size_t left = inner_first.count;
    while (left && is_named_by_user(&regions[inner_first.items[left - 1]]))
        APPEND(steps, inner_first.items[--left]);
    if (tally->caller_count) {
        const uint32_t *callers = recorded->callers.items + tally->first_caller;
        size_t count = count_users_callers(run, callers, tally->caller_count,
                                           nodes[tally->node].region, tally->region);
        for (size_t i = 0; i < count; i++)
            APPEND(steps, callers[i]);
    }
    while (left)
        APPEND(steps, inner_first.items[--left]);

    struct launch_path path = {.routine = NONE};
    size_t size;
    FILE *out = must(open_memstream(&path.text, &size));
    FOR_EACH (step, steps) {
        fprintf(out, "%s%s", step == steps.items ? "" : " => ", regions[*step].name);
        path.routine = regions[*step].kind == KIND_ROUTINE ? *step : path.routine;
    }
    fclose(out);
    free(inner_first.items);
    free(steps.items);
    return path;
}
