#include "analysis/sampling/past_samples.h"

#include "runtime/format/sample_sections.h"

#include "analysis/sampling/paths.h"

void read_past_samples(struct cursor *in, past_sample_list *samples)
{
    samples->count = 0;
    for (size_t count = cursor_count(in); count--;) {
        uint32_t frame = (uint32_t)cursor_number(in);
        APPEND(*samples,
               (struct past_sample){frame & ~WITHOUT_PROCESSOR, (double)cursor_number(in) / 1e6,
                                    frame & WITHOUT_PROCESSOR});
    }
}

void thread_paths_load(struct thread_paths *paths, struct run *run, const struct thread *thread)
{
    paths->run = run;
    profile_load(&paths->profile, run, thread);
    thread_samples_load(&paths->samples, run, thread);
}

void thread_paths_free(struct thread_paths *paths)
{
    profile_free(&paths->profile);
    thread_samples_free(&paths->samples);
}

const struct stack_frame *frame_of(const struct thread_paths *paths,
                                   const struct past_sample *sample)
{
    const struct stack_frame *frame = sample->frame < paths->samples.frames.count
                                          ? &paths->samples.frames.items[sample->frame]
                                          : NULL;
    return frame && frame->probe < paths->profile.nodes.count ? frame : NULL;
}

/* Merges two accounts of one stack: the probes', which is taken from its end, and the sample's. */
struct merging {
    const struct run *run;
    call_path *path;
    LIST_OF(uint32_t) probed; /* regions, innermost first */
};

static enum region_kind next_kind(const struct merging *merging)
{
    return merging->run->regions.items[merging->probed.items[merging->probed.count - 1]].kind;
}

static struct path_step *take_probed(struct merging *merging)
{
    uint32_t region = merging->probed.items[--merging->probed.count];
    return APPEND(*merging->path,
                  (struct path_step){region, merging->run->regions.items[region].name, "", 0});
}

static bool awaits(const struct merging *merging, uint32_t routine)
{
    FOR_EACH (region, merging->probed)
        if (routine == NONE ? merging->run->regions.items[*region].kind == KIND_ROUTINE
                            : *region == routine)
            return true;
    return false;
}

/* Returns false once the stack has entered a library whose time keeps its kind, such as MPI. */
static bool merge_call(struct merging *merging, const struct call *call)
{
    if (call->role == CODE_OF_PROF || call->role == CODE_OF_OPENMP) {
        while (merging->probed.count && next_kind(merging) != KIND_ROUTINE) {
            enum region_kind kind = next_kind(merging);
            take_probed(merging);
            if (is_of_library(kind) && kind != KIND_OPENMP && !merging->probed.count)
                return false;
        }
        return true;
    }
    struct path_step *step = NULL;
    if (call->routine != NONE && awaits(merging, call->routine)) {
        while (merging->probed.count && (!step || step->region != call->routine))
            step = take_probed(merging);
    } else if (call->frame && !awaits(merging, NONE)) {
        uint32_t region = call->routine != NONE ? call->routine : call->region;
        step = APPEND(*merging->path,
                      (struct path_step){region,
                                         region == NONE ? call->frame->routine
                                                        : merging->run->regions.items[region].name,
                                         "", 0});
    }
    if (step && call->frame && call->role == CODE_OF_PROGRAM) {
        step->file = call->frame->file;
        step->line = call->frame->line;
    }
    return true;
}

uint32_t trace_call_path(call_path *path, const struct thread_paths *paths, uint32_t node,
                         const struct stack_frame *frame)
{
    const struct node *nodes = paths->profile.nodes.items;
    struct merging merging = {paths->run, path, .probed = {0}};
    path->count = 0;
    for (; node; node = nodes[node].parent)
        APPEND(merging.probed, nodes[node].region);
    call_list calls = {0};
    if (frame)
        stack_calls(&calls, samples_of_run(paths->run), &paths->samples, frame);
    size_t count = frame && frame->blocked > 0 ? calls_up_to_c_library(&calls) : calls.count;
    for (size_t i = 0; i < count && merge_call(&merging, &calls.items[i]); i++)
        continue;
    /* A timer or a loop that no later call has placed lies outside the code that only samples saw.
     */
    size_t sampled = path->count;
    while (sampled &&
           (path->items[sampled - 1].region == NONE ||
            paths->run->regions.items[path->items[sampled - 1].region].kind == KIND_SAMPLE))
        sampled--;
    size_t further = path->count - sampled;
    while (merging.probed.count) {
        bool is_inner = is_of_library(next_kind(&merging));
        struct path_step step = *take_probed(&merging);
        if (is_inner) {
            further = 0;
            continue;
        }
        struct path_step *place = path->items + path->count - 1 - further;
        memmove(place + 1, place, further * sizeof *place);
        *place = step;
    }
    free(calls.items);
    free(merging.probed.items);
    for (size_t i = path->count; i--;)
        if (path->items[i].region != NONE)
            return path->items[i].region;
    return nodes[0].region;
}
