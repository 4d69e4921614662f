#include "runtime/gpu/offload.h"

#include "runtime/core/measure.h"
#include "runtime/gpu/records.h"
#include "runtime/gpu/sizes.h"
#include "runtime/record/event.h"
#include "runtime/record/pauses.h"
#include "runtime/system/clock.h"
#include "runtime/system/text.h"

enum {
    DEEPEST = 8,           /* constructs within each other */
    DEEPEST_DATA = 16,     /* data regions within each other */
    MOST_BLOCKS = 1 << 16, /* that are remembered as having been mapped */
};

struct device {
    enum offload_device_kind kind;
};

struct open_construct {
    const struct offload_construct *construct;
    const struct prof_region *kernel;
    prof_frame frame;
    prof_frame work_frame; /* of the region of its work, if that has one; else 0 */
    uint64_t work_start;
    offload_variable_namer *namer;
    const void *namer_data;
};

/* The first is for work outside any construct. */
static GPU_THREAD_LOCAL struct {
    unsigned depth;
    struct open_construct open[DEEPEST + 1];
    unsigned data_depth;
    struct offload_place data[DEEPEST_DATA];
} stack;

static struct prof_map devices, blocks, mapped;

static void describe(uint32_t id, const char *name, enum offload_device_kind kind)
{
    uint64_t key = site_finish_key(id);
    struct device *device;
    if (LIKELY(profrt_map_find(&devices, key)) || !(device = profrt_allocate(sizeof *device)))
        return;
    gpu_records_start();
    device->kind = kind;
    if (kind != OFFLOAD_TO_CUDA || !gpu_records_cuda) {
        gpu_batch_begin(0);
        gpu_describe_device(id, name, (uint64_t[GPU_LIMIT_COUNT]){0});
        gpu_batch_end();
    }
    profrt_map_keep(&devices, key, device);
}

bool offload_has_devices(void)
{
    return devices.count;
}

struct offload_place offload_data_starts(struct offload_place place)
{
    if (stack.data_depth++ < DEEPEST_DATA)
        stack.data[stack.data_depth - 1] = place;
    return place;
}

struct offload_place offload_data_ends(struct offload_place place)
{
    return stack.data_depth && --stack.data_depth < DEEPEST_DATA ? stack.data[stack.data_depth]
                                                                 : place;
}

static struct open_construct *innermost(void)
{
    return &stack.open[stack.depth < DEEPEST ? stack.depth : DEEPEST];
}

static void enter(const struct offload_construct *construct, struct offload_place place)
{
    const struct open_construct *outer = innermost();
    if (++stack.depth > DEEPEST)
        return;
    if (outer->namer) {
        *innermost() = *outer;
        innermost()->frame = profrt_enter(NULL);
        return;
    }
    const char *kernel = construct->kernel_label;
    *innermost() = (struct open_construct){
        construct, kernel ? gpu_region_at(KIND_GPU_DEVICE, kernel, place) : NULL,
        .frame = profrt_enter(gpu_region_at(construct->computes ? KIND_OPENACC : KIND_GPU_API,
                                            construct->label, place))};
}

void offload_name_variables(offload_variable_namer *namer, const void *data)
{
    innermost()->namer = namer;
    innermost()->namer_data = data;
}

static void leave(void)
{
    if (stack.depth && stack.depth-- <= DEEPEST)
        profrt_exit(stack.open[stack.depth + 1].frame);
}

/* The same bytes, by the same construct, in the same direction. */
static void note_if_mapped_before(const struct offload_work *work)
{
    static struct prof_region *_Atomic name;
    const struct prof_node *node = profrt_current_node();
    if (!node->thread || profrt_pauses.active)
        return;
    uint64_t key = profrt_pair_key(profrt_pair_key(node->key + work->type, work->bytes),
                                   (uintptr_t)work->address);
    if (!profrt_map_find(&mapped, key)) {
        if (mapped.count < MOST_BLOCKS)
            profrt_map_keep(&mapped, key, &mapped);
        return;
    }
    if (!name)
        name = profrt_named_region(KIND_EVENT, EVENT_MAPPED_AGAIN);
    struct prof_event *event = name ? profrt_event(node->thread, node, name) : NULL;
    if (event)
        profrt_event_add(event, (double)work->bytes);
}

static void begin_work(const struct offload_work *work, const char *variable)
{
    struct open_construct *open = innermost();
    bool is_transfer = work->type == OFFLOAD_UPLOAD || work->type == OFFLOAD_DOWNLOAD;
    if (is_transfer && open->construct && open->construct->maps)
        note_if_mapped_before(work);
    size_t length = variable ? strlen(variable) : 0;
    if (is_transfer && open->namer)
        variable = open->namer(open->namer_data, work->address, &length);
    /* As a region, so that what CUPTI records of the copy has the variable in its path too. */
    if (is_transfer && length) {
        char name[256];
        profrt_format(name, sizeof name, "%s%.*s",
                      work->type == OFFLOAD_UPLOAD ? GPU_UPLOAD_OF : GPU_DOWNLOAD_OF, (int)length,
                      variable);
        open->work_frame = profrt_enter(profrt_named_region(KIND_GPU_API, name));
    }
    open->work_start = (uint64_t)profrt_nanoseconds(CLOCK_MONOTONIC);
}

static void record(const struct offload_work *work, const struct open_construct *open,
                   bool is_timed)
{
    static const struct gpu_record kinds[] = {
        [OFFLOAD_KERNEL] = {.type = GPU_KERNEL},
        [OFFLOAD_UPLOAD] = {GPU_COPY, .name = GPU_COPY_TO_DEVICE},
        [OFFLOAD_DOWNLOAD] = {GPU_COPY, .name = GPU_COPY_TO_HOST},
        [OFFLOAD_COPY_BETWEEN_DEVICES] = {GPU_COPY, .name = GPU_COPY_BETWEEN_DEVICES},
        [OFFLOAD_ALLOCATION] = {GPU_ALLOCATION, .name = GPU_DEVICE_MEMORY}};
    struct gpu_record record = kinds[work->type];
    record.device = work->device;
    record.stream = profrt_this_thread ? profrt_this_thread->index : 0;
    record.start = is_timed ? open->work_start : 0;
    record.end = (uint64_t)profrt_nanoseconds(CLOCK_MONOTONIC);
    record.bytes = work->bytes;
    if (work->type == OFFLOAD_KERNEL) {
        record.region = open->kernel;
        for (int i = 0; i < 3; i++) {
            record.shape[SHAPE_GRID + i] = i ? work->teams > 0 : work->teams;
            record.shape[SHAPE_BLOCK + i] = i ? work->team_size > 0 : work->team_size;
        }
    } else if (work->type == OFFLOAD_ALLOCATION) {
        gpu_keep_size(&blocks, work->address, work->bytes);
    }
    gpu_add_one(&record, gpu_origin_here());
}

static void end_work(const struct offload_work *work)
{
    struct open_construct *open = innermost();
    const struct device *device = profrt_map_find(&devices, site_finish_key(work->device));
    if (device && (device->kind != OFFLOAD_TO_CUDA || !gpu_records_cuda)) {
        if (work->type == OFFLOAD_RELEASE)
            gpu_add_one_release(work->device, gpu_kept_size(&blocks, work->address));
        else
            record(work, open, device->kind == OFFLOAD_TO_HOST && !work->is_deferred);
    }
    if (open->work_frame)
        profrt_exit(open->work_frame);
    open->work_frame = 0;
}

const struct offload_calls profrt_offload = {describe, enter, leave, begin_work, end_work};
