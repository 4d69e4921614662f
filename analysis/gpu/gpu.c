#include "analysis/gpu/gpu.h"

#include <math.h>

#include "analysis/gpu/paths.h"
#include "analysis/support/text.h"

struct gathering {
    struct run *run;
    struct gpu_use use;
    struct index works, paths, streams, calls, cautions;
    struct profile profile;
};

double gpu_time(const struct gpu_figures *figures)
{
    return figures->timed_count ? figures->seconds : NAN;
}

double gpu_mean_time(const struct gpu_figures *figures)
{
    return figures->timed_count ? figures->seconds / (double)figures->timed_count : NAN;
}

double gpu_bandwidth(const struct gpu_figures *figures)
{
    return figures->seconds > 0 && figures->bytes > 0 ? figures->bytes / figures->seconds : NAN;
}

const char *gpu_work_type_name(enum gpu_work_type type)
{
    return (const char *[]){"kernel", "copy", "memset", "allocation"}[type];
}

bool gpu_call_launches(const char *name)
{
    return (starts_with(name, "cu") && strstr(name, "Launch")) ||
           !strcmp(name, "clEnqueueNDRangeKernel") || !strcmp(name, "clEnqueueTask");
}

static bool call_waits(const char *name)
{
    return (starts_with(name, "cu") && strstr(name, "Synchronize")) || !strcmp(name, "clFinish") ||
           !strcmp(name, "clWaitForEvents") || starts_with(name, "acc wait");
}

/* The list's item for a key, which is the last argument if the key is new. */
#define ITEM_FOR(list, index, key, ...)                                                \
    ({                                                                                 \
        uint32_t position = index_add(&(index), key, (list).count);                    \
        position < (list).count ? &(list).items[position] : APPEND(list, __VA_ARGS__); \
    })

static void add_to_work(struct gathering *all, const struct gpu_recorded *recorded,
                        const struct gpu_tally *tally)
{
    struct gpu_work *work =
        ITEM_FOR(all->use.works, all->works, tally->region,
                 (struct gpu_work){tally->type, tally->region, .occupancy = {NAN, "", NAN}});
    bool is_timed = tally->figures.timed_count;
    work->shape_varies |=
        tally->shape_varies || (is_timed && work->figures.timed_count &&
                                memcmp(work->shape, tally->shape, sizeof work->shape) != 0);
    if (is_timed ? tally->figures.longest >= work->figures.longest : !work->figures.count) {
        memcpy(work->shape, tally->shape, sizeof work->shape);
        FOR_EACH (device, recorded->devices)
            if (device->number == tally->device)
                work->occupancy = occupancy_of(work->shape, device->limits);
    }
    gpu_add_figures(&work->figures, &tally->figures);
}

/* `profile` is that of the tally's thread, or NULL. */
static void add_tally(struct gathering *all, const struct gpu_recorded *recorded,
                      const struct gpu_tally *tally, const struct profile *profile)
{
    gpu_add_figures(&all->use.totals[tally->type], &tally->figures);
    add_to_work(all, recorded, tally);
    uint64_t place = (uint64_t)tally->device << 32 | tally->stream;
    if (tally->type != GPU_ALLOCATION) {
        struct gpu_stream *stream =
            ITEM_FOR(all->use.streams, all->streams, place,
                     (struct gpu_stream){.device = tally->device, .stream = tally->stream});
        gpu_add_figures(tally->type == GPU_KERNEL ? &stream->kernels : &stream->transfers,
                        &tally->figures);
    }
    struct launch_path launch = launch_path_of(all->run, profile, recorded, tally);
    struct gpu_path *path = ITEM_FOR(
        all->use.paths, all->paths, hash_text(hash_number(place, tally->region), launch.text),
        (struct gpu_path){tally->type, tally->region, tally->device, tally->stream, launch.routine,
                          .path = copy_text(launch.text)});
    gpu_add_figures(&path->figures, &tally->figures);
    free(launch.text);
}

static void add_calls(struct gathering *all)
{
    struct gpu_use *use = &all->use;
    FOR_EACH (row, all->profile.rows) {
        const struct region *region = &all->run->regions.items[row->region];
        if (region->kind != KIND_GPU_API)
            continue;
        struct gpu_call *call =
            ITEM_FOR(use->calls, all->calls, row->region, (struct gpu_call){.region = row->region});
        double seconds = row_amounts(&all->profile, row)->inclusive;
        call->calls += row->calls;
        call->seconds += seconds;
        use->in_calls += row_amounts(&all->profile, row)->exclusive;
        use->launching += gpu_call_launches(region->name) ? seconds : 0;
        use->synchronising += call_waits(region->name) ? seconds : 0;
    }
    FOR_EACH (event, all->profile.events) {
        if (event->context == NONE ||
            strcmp(all->run->regions.items[event->region].name, EVENT_MAPPED_AGAIN) != 0)
            continue;
        uint32_t at = index_find(&all->calls, all->profile.nodes.items[event->context].region);
        if (at != NONE)
            use->calls.items[at].mapped_again += event->sum;
    }
}

/* Takes over the sentence, and keeps one of each. */
static void add_caution(struct gathering *all, char *sentence)
{
    sentence_list *cautions = &all->use.cautions;
    if (index_add(&all->cautions, hash_text(1, sentence), cautions->count) == cautions->count)
        APPEND(*cautions, sentence);
    else
        free(sentence);
}

static void add_condition(struct gathering *all, const struct process *process,
                          const struct gpu_recorded *recorded)
{
    if (*recorded->failure)
        add_caution(all, format_text("GPU activity is not fully recorded: %s.", recorded->failure));
    if (*recorded->metrics_failure)
        add_caution(all, format_text("No hardware metrics: %s.", recorded->metrics_failure));
    if (recorded->is_damaged)
        add_caution(all, copy_text("Some GPU data is damaged, and was left out."));
    if (process->state != STATE_FINISHED)
        add_caution(all, copy_text("A process had not finished, so its last GPU work is missing."));
    for (int i = 0; i < GPU_LOSS_COUNT; i++)
        all->use.losses[i] += recorded->losses[i];
}

static void add_tallies(struct gathering *all, const struct process *process,
                        struct gpu_recorded *recorded)
{
    const struct gpu_tally *tallies = recorded->tallies.items;
    size_t next = 0, count = recorded->tallies.count;
    for (size_t i = 0; i < process->thread_count; i++) {
        const struct thread *thread = &all->run->threads.items[process->first_thread + i];
        profile_load(&all->profile, all->run, thread);
        add_calls(all);
        name_python_callers(all->run, thread, recorded);
        for (; next < count && tallies[next].thread <= thread->number; next++)
            add_tally(all, recorded, &tallies[next],
                      tallies[next].thread == thread->number ? &all->profile : NULL);
    }
    for (; next < count; next++)
        add_tally(all, recorded, &tallies[next], NULL);
}

static bool is_used(const struct gpu_recorded *recorded, const struct gpu_device *device)
{
    FOR_EACH (tally, recorded->tallies)
        if (tally->device == device->number)
            return true;
    return device->peak_memory > 0;
}

static void add_process(struct gathering *all, const struct process *process)
{
    struct gpu_recorded recorded;
    if (!gpu_recorded_read(&recorded, process))
        return;
    all->use.process_count++;
    add_condition(all, process, &recorded);
    FOR_EACH (device, recorded.devices)
        if (is_used(&recorded, device))
            APPEND(all->use.devices, *device);
    add_tallies(all, process, &recorded);
    FOR_EACH (measurement, recorded.measurements) {
        uint32_t position = index_find(&all->works, measurement->region);
        if (position >= all->use.works.count)
            continue;
        struct gpu_work *work = &all->use.works.items[position];
        if (!work->measurements++)
            work->metrics = NEW_ARRAY(double, GPU_METRIC_COUNT);
        for (int i = 0; i < GPU_METRIC_COUNT; i++)
            work->metrics[i] += measurement->values[i];
    }
    gpu_recorded_free(&recorded);
}

static void describe_losses(struct gathering *all)
{
    static const char *const effects[GPU_LOSS_COUNT] = {
        [LOSS_DROPPED] = "dropped, so counts, times and bytes are lower bounds",
        [LOSS_UNTIMED] =
            "counted without a time (unfinished, replayed, or given none by its runtime)",
        [LOSS_UNPLACED] = "counted without a call path"};
    for (int i = 0; i < GPU_LOSS_COUNT; i++) {
        double count = (double)all->use.losses[i];
        if (count > 0)
            add_caution(all, format_text("%s GPU record%s %s.", with_commas(count).text,
                                         count > 1 ? "s were" : " was", effects[i]));
    }
}

static int by_figures(const struct gpu_figures *a, const struct gpu_figures *b)
{
    return a->seconds != b->seconds ? COMPARE(b->seconds, a->seconds) : COMPARE(b->bytes, a->bytes);
}

static int works_in_order(const void *left, const void *right)
{
    const struct gpu_work *a = left, *b = right;
    int order = by_figures(&a->figures, &b->figures);
    return order ? order : COMPARE(a->region, b->region);
}

static int paths_in_order(const void *left, const void *right)
{
    const struct gpu_path *a = left, *b = right;
    int order = by_figures(&a->figures, &b->figures);
    return order ? order : strcmp(a->path, b->path);
}

static int streams_in_order(const void *left, const void *right)
{
    const struct gpu_stream *a = left, *b = right;
    return a->device != b->device ? COMPARE(a->device, b->device) : COMPARE(a->stream, b->stream);
}

static int calls_in_order(const void *left, const void *right)
{
    return COMPARE(((const struct gpu_call *)right)->seconds,
                   ((const struct gpu_call *)left)->seconds);
}

struct gpu_use gpu_use_of(struct run *run, const thread_list *threads)
{
    struct gathering all = {.run = run};
    const struct process *previous = NULL;
    FOR_EACH (thread, *threads)
        if ((*thread)->process != previous)
            add_process(&all, previous = (*thread)->process);
    describe_losses(&all);
    FOR_EACH (work, all.use.works)
        for (int i = 0; work->metrics && i < GPU_METRIC_COUNT; i++)
            work->metrics[i] /= (double)work->measurements;
    SORT(all.use.works, works_in_order);
    SORT(all.use.paths, paths_in_order);
    SORT(all.use.streams, streams_in_order);
    SORT(all.use.calls, calls_in_order);
    struct index *indexes[] = {&all.works, &all.paths, &all.streams, &all.calls, &all.cautions};
    for (size_t i = 0; i < COUNT_OF(indexes); i++)
        index_free(indexes[i]);
    profile_free(&all.profile);
    return all.use;
}

void gpu_use_free(struct gpu_use *use)
{
    text_list_free(&use->cautions);
    FOR_EACH (path, use->paths)
        free(path->path);
    FOR_EACH (work, use->works)
        free(work->metrics);
    free(use->devices.items);
    free(use->streams.items);
    free(use->works.items);
    free(use->paths.items);
    free(use->calls.items);
}
