/* One process's GPU sections, as they were stored. Times are in seconds. */
#pragma once

#include "analysis/model/run.h"
#include "runtime/format/gpu_sections.h"

struct gpu_figures {
    uint64_t count, timed_count;
    double seconds, shortest, longest, bytes;
};

void gpu_add_figures(struct gpu_figures *sum, const struct gpu_figures *more);

/* A device, as one process used it. */
struct gpu_device {
    const struct process *process;
    uint32_t number;
    const char *name;
    double busy, computing; /* with any work, and with a kernel; overlaps count once */
    double span; /* from its first work to its last; all three are NAN if none was timed */
    double peak_memory, held_memory;
    uint64_t limits[GPU_LIMIT_COUNT];
};

struct gpu_tally {
    enum gpu_work_type type;
    uint32_t region, device, stream;
    struct gpu_figures figures;
    uint32_t thread, node;             /* the thread's number, or NONE if the origin is unknown */
    size_t first_caller, caller_count; /* in `callers` */
    uint32_t python_stack;             /* 1 + a frame of the thread's call stacks, or 0 */
    bool shape_varies;
    uint64_t shape[SHAPE_FIELD_COUNT];
};

struct gpu_measurement {
    uint32_t region;
    double values[GPU_METRIC_COUNT];
};

struct gpu_recorded {
    const char *failure, *metrics_failure; /* "" if none */
    uint64_t losses[GPU_LOSS_COUNT];
    LIST_OF(struct gpu_device) devices;
    LIST_OF(struct gpu_tally) tallies; /* by thread */
    LIST_OF(uint32_t) callers;         /* regions */
    LIST_OF(struct gpu_measurement) measurements;
    struct cursor stacks; /* while the tallies are read */
    bool is_damaged;      /* what precedes the damage is kept */
};

/* False, with nothing to free, if the process used no device. */
bool gpu_recorded_read(struct gpu_recorded *recorded, const struct process *process);
void gpu_recorded_free(struct gpu_recorded *recorded);
