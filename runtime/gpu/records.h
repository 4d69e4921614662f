/* Adds up a device's records, in terms that no vendor's header defines, and stores the sums. They
   stay out of the threads' trees, so no host time includes them. */
#pragma once

#include "runtime/format/gpu_sections.h"
#include "runtime/gpu/interfaces.h"
#include "runtime/gpu/launches.h"

struct gpu_record {
    enum gpu_work_type type;
    const char *name;
    uint32_t correlation, device, stream;
    uint64_t start, end; /* nanoseconds; 0 if the work never finished */
    uint64_t bytes;
    uint32_t shape[SHAPE_FIELD_COUNT];
    const struct prof_region *region; /* in place of the name, or NULL */
};

/* CUPTI is recording, so other interfaces leave the work on its devices to it. */
extern atomic_bool gpu_records_cuda;

/* Joins the runtime, if it has not. */
void gpu_records_start(void);

/* Keep the first cause of a failure for the report, and warn of it. */
void gpu_note_failure(const char *cause);
void gpu_note_metrics_failure(const char *cause);

/* Each is a batch by itself. The work has only just ended. */
void gpu_add_one(const struct gpu_record *record, const struct gpu_origin *origin);
void gpu_add_one_release(uint32_t device, uint64_t bytes);

/* The rest must come between these. `now` is the time by the records' clock. */
void gpu_batch_begin(uint64_t now);
void gpu_batch_end(void);

/* For a trace: ties the records' clock to the host's at another moment, and converts by that. */
void gpu_batch_align(uint64_t nanoseconds, int64_t ticks);
int64_t gpu_ticks_at(uint64_t nanoseconds);

void gpu_add_record(const struct gpu_record *record);

/* The same with its origin given, which may be NULL. */
void gpu_add_record_from(const struct gpu_record *record, const struct gpu_origin *origin);

void gpu_add_release(uint32_t device, uint64_t bytes);
void gpu_add_dropped(uint64_t count);
void gpu_describe_device(uint32_t device, const char *name, const uint64_t limits[GPU_LIMIT_COUNT]);
/* NAN stands for a metric that the chip lacks. */
void gpu_add_metrics(const char *kernel, const double values[GPU_METRIC_COUNT]);
