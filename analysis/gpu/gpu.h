/* What a run did on its GPUs. Device times are sums over streams and processes, which may overlap
   each other and the host's time; only a device's `busy` counts an overlap once. */
#pragma once

#include "analysis/analyses/condition.h"
#include "analysis/gpu/occupancy.h"
#include "analysis/gpu/recorded.h"
#include "analysis/model/selection.h"

/* A kernel, a kind of copy, memsets, or a kind of memory. */
struct gpu_work {
    enum gpu_work_type type;
    uint32_t region;
    struct gpu_figures figures;

    /* Of a kernel. The shape and the occupancy are those of its longest launch. */
    uint64_t shape[SHAPE_FIELD_COUNT];
    bool shape_varies;
    struct occupancy occupancy;
    /* Allocated, or NULL if it was not measured: GPU_METRIC_COUNT means over the processes. One
       that any of them lacks is NAN. */
    double *metrics;
    size_t measurements;
};

/* One work, from one call path, on one device number and stream. */
struct gpu_path {
    enum gpu_work_type type;
    uint32_t region, device, stream;
    uint32_t routine; /* the innermost of the user's on the path, or NONE */
    char *path;       /* up to the call or construct; "" if unknown */
    struct gpu_figures figures;
};

struct gpu_stream {
    uint32_t device, stream;
    struct gpu_figures kernels, transfers;
};

/* A function or a construct, on the host. */
struct gpu_call {
    uint32_t region;
    uint64_t calls;
    double seconds;
    double mapped_again; /* bytes that a construct copied, and had copied before */
};

struct gpu_use {
    size_t process_count;   /* that used a device */
    sentence_list cautions; /* what is missing, and why */
    uint64_t losses[GPU_LOSS_COUNT];
    struct gpu_figures totals[GPU_WORK_TYPE_COUNT];
    double in_calls, launching, synchronising; /* the host's seconds; the first holds the others */

    LIST_OF(struct gpu_device) devices; /* those that were used, by process */
    LIST_OF(struct gpu_stream) streams; /* by number */
    /* The most time first, and then the most bytes. */
    LIST_OF(struct gpu_work) works;
    LIST_OF(struct gpu_path) paths;
    LIST_OF(struct gpu_call) calls;
};

/* Of the processes that the threads belong to. */
struct gpu_use gpu_use_of(struct run *run, const thread_list *threads);
void gpu_use_free(struct gpu_use *use);

/* NAN where nothing was timed. */
double gpu_time(const struct gpu_figures *figures);
double gpu_mean_time(const struct gpu_figures *figures);
double gpu_bandwidth(const struct gpu_figures *figures);

/* Does a function of this name do nothing but launch a kernel, or a graph? */
bool gpu_call_launches(const char *name);

const char *gpu_work_type_name(enum gpu_work_type type);
