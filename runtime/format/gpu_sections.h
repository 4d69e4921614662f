/* What the GPU part stores. doc/format/gpu.md describes the layout. */
#pragma once

#include <stdint.h>

#include "runtime/format/gpu_metrics.h"

#define SECTION_GPU "gpu"
#define SECTION_GPU_DEVICE "gpu-device"
#define SECTION_GPU_WORK "gpu-work"
#define SECTION_GPU_METRICS "gpu-metrics" /* of version 1, and only read */
#define SECTION_GPU_COUNTERS "gpu-counters"
#define SECTION_GPU_STACKS "gpu-stacks"
#define SECTION_GPU_SITES "gpu-sites"

/* The names of work that every interface has. */
#define GPU_COPY_TO_DEVICE "Copy host to device"
#define GPU_COPY_TO_HOST "Copy device to host"
#define GPU_COPY_WITHIN_DEVICE "Copy within device"
#define GPU_COPY_BETWEEN_DEVICES "Copy between devices"
#define GPU_DEVICE_MEMORY "Device memory"

/* The regions of a directive's copies; the variable's name follows. */
#define GPU_UPLOAD_OF "upload of "
#define GPU_DOWNLOAD_OF "download of "

/* An event, in the context of a directive that copies a block that it has copied before. */
#define EVENT_MAPPED_AGAIN "Bytes mapped again"

/* Ends the name of a copy whose host side is not pinned. */
#define GPU_PAGEABLE_SUFFIX " (pageable)"

/* Stands for the streams beyond those that a process keeps apart. */
#define GPU_OTHER_STREAMS UINT32_MAX

enum gpu_work_type {
    GPU_KERNEL,
    GPU_COPY,
    GPU_MEMSET,
    GPU_ALLOCATION,
    GPU_WORK_TYPE_COUNT
};

/* A launch's shape is an array of these. Memory is in bytes. */
enum gpu_shape_field {
    SHAPE_GRID,                        /* x, y, z */
    SHAPE_BLOCK = SHAPE_GRID + 3,      /* x, y, z */
    SHAPE_REGISTERS = SHAPE_BLOCK + 3, /* for each thread */
    SHAPE_STATIC_SHARED,
    SHAPE_DYNAMIC_SHARED,
    SHAPE_LOCAL, /* for each thread */
    SHAPE_FIELD_COUNT
};

/* From LIMIT_WARPS on, they are those of one multiprocessor. */
enum gpu_limit {
    LIMIT_MEMORY,
    LIMIT_CAPABILITY_MAJOR,
    LIMIT_CAPABILITY_MINOR,
    LIMIT_MULTIPROCESSORS,
    LIMIT_WARP_SIZE,
    LIMIT_WARPS,
    LIMIT_BLOCKS,
    LIMIT_REGISTERS,
    LIMIT_SHARED,
    GPU_LIMIT_COUNT
};

enum gpu_loss {
    LOSS_DROPPED,  /* records that never arrived, or found no memory */
    LOSS_UNTIMED,  /* counted without a time */
    LOSS_UNPLACED, /* counted without a call path */
    GPU_LOSS_COUNT
};
