#include "runtime/gpu/records.h"

#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/core/part.h"
#include "runtime/gpu/collector.h"
#include "runtime/gpu/cover.h"
#include "runtime/gpu/sites.h"
#include "runtime/output/encode.h"
#include "runtime/record/tracer.h"
#include "runtime/record/warning.h"
#include "runtime/system/clock.h"
#include "runtime/system/text.h"

enum {
    MOST_STREAMS = 256,
    MOST_TALLIES = 1 << 16, /* with a call path */
};

/* The work of one name, from one origin, on one stream. */
struct tally {
    struct tally *next;
    enum gpu_work_type type;
    const struct prof_region *region;
    const struct gpu_origin *origin;
    uint32_t device, stream;
    uint64_t count, timed_count, nanoseconds, shortest, longest, bytes;
    uint32_t shape[SHAPE_FIELD_COUNT]; /* of the longest launch */
    bool shape_varies;
};

struct device {
    struct device *next;
    uint32_t id, number; /* as records know it, and as users do */
    const char *name;
    uint64_t limits[GPU_LIMIT_COUNT];
    int64_t held, peak; /* bytes */
    struct cover busy, computing;
};

struct measured_kernel {
    struct measured_kernel *next;
    const struct prof_region *region;
    double values[GPU_METRIC_COUNT];
};

/* Snapshots read the lists without the mutex, so an item is complete before it is linked in. */
static struct sums {
    struct tally *_Atomic tallies;
    struct device *_Atomic devices;
    struct measured_kernel *_Atomic measured;
    struct prof_map tallies_by_key, streams;
    uint64_t losses[GPU_LOSS_COUNT];
    const char *_Atomic failure, *_Atomic metrics_failure;
    bool is_forked;
} sums;

atomic_bool gpu_records_cuda;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* One moment by both clocks. */
static struct {
    uint64_t nanoseconds;
    int64_t ticks;
    double nanoseconds_per_tick;
} batch;

static void note(const char *_Atomic *kept, const char *what, const char *cause)
{
    if (!*kept && !atomic_exchange(kept, profrt_copy_text(cause, strlen(cause))))
        profrt_warn_once_per_job("%s: %s", what, cause);
}

void gpu_note_failure(const char *cause)
{
    note(&sums.failure, "GPU activity is not fully recorded", cause);
}

void gpu_note_metrics_failure(const char *cause)
{
    note(&sums.metrics_failure, "PROF_GPU_METRICS is off", cause);
}

void gpu_batch_begin(uint64_t now)
{
    int64_t ticks = profrt_ticks();
    profrt_begin_work();
    pthread_mutex_lock(&mutex);
    gpu_batch_align(now, ticks);
    if (profrt_tracer)
        batch.nanoseconds_per_tick = profrt_nanoseconds_per_tick();
}

void gpu_batch_end(void)
{
    pthread_mutex_unlock(&mutex);
    profrt_end_work();
}

void gpu_batch_align(uint64_t nanoseconds, int64_t ticks)
{
    batch.nanoseconds = nanoseconds;
    batch.ticks = ticks;
}

int64_t gpu_ticks_at(uint64_t nanoseconds)
{
    return batch.ticks + (int64_t)((double)(int64_t)(nanoseconds - batch.nanoseconds) /
                                   batch.nanoseconds_per_tick);
}

/* A device keeps its interface's number, unless one of another interface has that. */
static uint32_t free_number(uint32_t id)
{
    uint32_t number = (uint16_t)id == GPU_ANY_NUMBER ? 0 : (uint16_t)id;
    for (const struct device *device = sums.devices; device;) {
        bool is_taken = device->number == number;
        number += is_taken;
        device = is_taken ? sums.devices : device->next;
    }
    return number;
}

static struct device *device_for(uint32_t id)
{
    struct device *device = sums.devices;
    while (device && device->id != id)
        device = device->next;
    if (!device && (device = profrt_allocate(sizeof *device))) {
        device->id = id;
        device->number = free_number(id);
        device->name = "";
        device->next = sums.devices;
        sums.devices = device;
    }
    return device;
}

/* A program may make a new stream for each step. */
static uint32_t kept_stream(const struct gpu_record *record)
{
    uint64_t key = profrt_pair_key(record->device, record->stream);
    return profrt_map_find(&sums.streams, key) ||
                   (sums.streams.count < MOST_STREAMS && profrt_map_add(&sums.streams, key, &sums))
               ? record->stream
               : GPU_OTHER_STREAMS;
}

static struct tally *tally_for(struct tally wanted)
{
    uint64_t key = profrt_pair_key(profrt_pair_key(wanted.region->key, (uintptr_t)wanted.origin),
                                   (uint64_t)wanted.device << 32 | wanted.stream);
    struct tally *tally = profrt_map_find(&sums.tallies_by_key, key);
    if (tally)
        return tally;
    if (sums.tallies_by_key.count >= MOST_TALLIES &&
        (wanted.origin || wanted.stream != GPU_OTHER_STREAMS)) {
        wanted.origin = NULL;
        wanted.stream = GPU_OTHER_STREAMS;
        return tally_for(wanted);
    }
    if (!(tally = profrt_allocate(sizeof *tally)) ||
        !profrt_map_add(&sums.tallies_by_key, key, tally))
        return NULL;
    *tally = wanted;
    tally->next = sums.tallies;
    sums.tallies = tally;
    return tally;
}

static void add_time(struct tally *tally, struct device *device, const struct gpu_record *record)
{
    uint64_t time = record->end - record->start;
    tally->shape_varies |=
        tally->timed_count && memcmp(tally->shape, record->shape, sizeof tally->shape) != 0;
    if (time >= tally->longest) {
        tally->longest = time;
        memcpy(tally->shape, record->shape, sizeof tally->shape);
    }
    tally->shortest = tally->timed_count++ ? MIN(tally->shortest, time) : time;
    tally->nanoseconds += time;
    cover_add(&device->busy, record->start, record->end);
    if (record->type == GPU_KERNEL)
        cover_add(&device->computing, record->start, record->end);
    if (profrt_tracer)
        profrt_tracer->device_activity(tally->region, device->number, kept_stream(record),
                                       gpu_ticks_at(record->start), gpu_ticks_at(record->end));
}

static const struct prof_region *region_named(const char *name)
{
    return profrt_named_region(KIND_GPU_DEVICE, name && *name ? name : "(unnamed kernel)");
}

void gpu_add_record_from(const struct gpu_record *record, const struct gpu_origin *origin)
{
    struct device *device = device_for(record->device);
    bool allocates = record->type == GPU_ALLOCATION;
    if (device && allocates) {
        device->held += (int64_t)record->bytes;
        device->peak = MAX(device->peak, device->held);
    }
    if (origin == &gpu_ignored_origin)
        return;
    struct tally wanted = {.type = record->type,
                           .region = record->region ?: region_named(record->name),
                           .origin = origin,
                           .device = device ? device->number : 0,
                           .stream = allocates ? GPU_OTHER_STREAMS : kept_stream(record)};
    memcpy(wanted.shape, record->shape, sizeof wanted.shape);
    struct tally *tally = device && wanted.region ? tally_for(wanted) : NULL;
    if (!tally) {
        sums.losses[LOSS_DROPPED]++;
        return;
    }
    tally->count++;
    tally->bytes += record->bytes;
    if (allocates) /* a module's variables are allocated by no call of the program's */
        return;
    sums.losses[LOSS_UNPLACED] += !tally->origin;
    if (record->start && record->end >= record->start)
        add_time(tally, device, record);
    else
        sums.losses[LOSS_UNTIMED]++;
}

void gpu_add_record(const struct gpu_record *record)
{
    gpu_add_record_from(record, gpu_find_launch(record->correlation));
}

/* Threads' records come in separate batches, so a release may precede its allocation. */
void gpu_add_release(uint32_t id, uint64_t bytes)
{
    struct device *device = device_for(id);
    if (device)
        device->held -= (int64_t)bytes;
}

void gpu_add_one(const struct gpu_record *record, const struct gpu_origin *origin)
{
    gpu_batch_begin(record->end);
    gpu_add_record_from(record, origin);
    gpu_batch_end();
}

void gpu_add_one_release(uint32_t id, uint64_t bytes)
{
    gpu_batch_begin(0);
    gpu_add_release(id, bytes);
    gpu_batch_end();
}

void gpu_add_dropped(uint64_t count)
{
    sums.losses[LOSS_DROPPED] += count;
}

void gpu_describe_device(uint32_t id, const char *name, const uint64_t limits[GPU_LIMIT_COUNT])
{
    struct device *device = device_for(id);
    const char *copy = name ? profrt_copy_text(name, strlen(name)) : NULL;
    if (!device)
        return;
    device->name = copy ? copy : "";
    memcpy(device->limits, limits, sizeof device->limits);
}

void gpu_add_metrics(const char *kernel, const double values[GPU_METRIC_COUNT])
{
    struct measured_kernel *measured = profrt_allocate(sizeof *measured);
    if (!measured || !(measured->region = region_named(kernel)))
        return;
    memcpy(measured->values, values, sizeof measured->values);
    measured->next = sums.measured;
    sums.measured = measured;
}

static void encode_device(struct writer *out, const struct device *device)
{
    size_t section = format_begin_section(out, SECTION_GPU_DEVICE);
    format_put_text(out, device->name);
    FORMAT_PUT_NUMBERS(out, device->number, device->busy.length, device->computing.length,
                       device->busy.last - device->busy.first, (uint64_t)device->peak,
                       (uint64_t)MAX(device->held, 0));
    format_put_numbers(out, device->limits, GPU_LIMIT_COUNT);
    format_end_section(out, section);
}

static void encode_tally(struct prof_encoding *encoding, const struct tally *tally)
{
    struct writer *out = encoding->out;
    const struct gpu_origin *origin = tally->origin;
    uint32_t region = profrt_encoded_region(encoding, tally->region);
    FORMAT_PUT_NUMBERS(out, tally->type, region, tally->device, (uint32_t)(tally->stream + 1),
                       tally->count, tally->timed_count, tally->nanoseconds, tally->shortest,
                       tally->longest, tally->bytes, origin ? origin->node->thread->index + 1 : 0,
                       origin ? origin->node->index : 0, origin ? origin->caller_count : 0);
    for (size_t i = 0; origin && i < origin->caller_count; i++)
        format_put_number(out, profrt_encoded_region(encoding, origin->callers[i]));
    if (tally->type != GPU_KERNEL)
        return;
    format_put_number(out, tally->shape_varies);
    for (int i = 0; i < SHAPE_FIELD_COUNT; i++)
        format_put_number(out, tally->shape[i]);
}

static void encode(struct prof_encoding *encoding)
{
    gpu_encode_sites(encoding);
    if (sums.is_forked && !sums.devices)
        return;
    struct writer *out = encoding->out;
    bool has_all =
        gpu_collect(encoding->state != STATE_RUNNING && encoding->state != STATE_FINALIZED);
    const char *failure = sums.failure, *metrics_failure = sums.metrics_failure;
    if (!has_all && !failure)
        failure =
            "the driver did not hand over its last records, so the latest GPU work is missing";
    size_t section = format_begin_section(out, SECTION_GPU);
    format_put_text(out, failure ? failure : "");
    format_put_text(out, metrics_failure ? metrics_failure : "");
    format_put_numbers(out, sums.losses, GPU_LOSS_COUNT);
    format_end_section(out, section);

    for (const struct device *device = sums.devices; device; device = device->next)
        encode_device(out, device);

    const struct tally *newest = sums.tallies;
    section = format_begin_section(out, SECTION_GPU_WORK);
    for (const struct tally *tally = newest; tally; tally = tally->next)
        encode_tally(encoding, tally);
    format_end_section(out, section);

    section = format_begin_section(out, SECTION_GPU_STACKS);
    for (const struct tally *tally = newest; tally; tally = tally->next)
        format_put_number(out, tally->origin ? tally->origin->python_stack : 0);
    format_end_section(out, section);

    section = format_begin_section(out, SECTION_GPU_COUNTERS);
    for (const struct measured_kernel *kernel = sums.measured; kernel; kernel = kernel->next) {
        FORMAT_PUT_NUMBERS(out, profrt_encoded_region(encoding, kernel->region), GPU_METRIC_COUNT);
        for (int i = 0; i < GPU_METRIC_COUNT; i++)
            format_put_real(out, kernel->values[i]);
    }
    format_end_section(out, section);
}

/* A child cannot use CUDA or OpenCL once its parent has, but it may offload to the host. */
static void forked(void)
{
    sums = (struct sums){.is_forked = true};
    pthread_mutex_init(&mutex, NULL);
    gpu_launches_forked();
    gpu_collectors_forked();
}

static void add_part(void)
{
    static struct prof_part part = {.forked = forked, .encode = encode};
    profrt_add_part(&part);
}

void gpu_records_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_part);
}
