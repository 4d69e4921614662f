/* What OpenACC's constructs and OpenMP's `target` do to a thread's tree and to the device's
   records. Both runtimes tell of work on the host's thread, as they hand it to the device. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/gpu/entries.h"
#include "runtime/gpu/interfaces.h"
#include "runtime/gpu/sites.h"

struct offload_construct {
    const char *label;        /* a constant, such as "acc parallel" */
    const char *kernel_label; /* or NULL */
    bool maps;                /* its copies follow from its clauses, and are not what it is for */
    bool computes;            /* on the host, so its time is no wait for a device */
};

enum offload_device_kind {
    OFFLOAD_TO_HOST,  /* work is over when the runtime says so, and can be timed */
    OFFLOAD_TO_CUDA,  /* its work is left to CUPTI, if that is recording */
    OFFLOAD_TO_OTHER, /* work may go on after that, and is only counted */
};

struct offload_work {
    enum {
        OFFLOAD_KERNEL,
        OFFLOAD_UPLOAD,
        OFFLOAD_DOWNLOAD,
        OFFLOAD_COPY_BETWEEN_DEVICES,
        OFFLOAD_ALLOCATION,
        OFFLOAD_RELEASE
    } type;
    uint32_t device;     /* from gpu_device_id */
    const void *address; /* of a copy on the host, or of a block on the device */
    uint64_t bytes;
    uint32_t teams, team_size; /* of a kernel; 0 if they are not known */
    bool is_deferred;          /* it may run later, even on the host */
};

/* A table, so that openmp.so needs to look up only one name. */
struct offload_calls {
    /* Before a device's first work. Later descriptions are ignored. */
    void (*describe)(uint32_t device, const char *name, enum offload_device_kind kind);
    void (*enter)(const struct offload_construct *construct, struct offload_place place);
    void (*leave)(void);
    /* `variable` may be NULL. */
    void (*begin_work)(const struct offload_work *work, const char *variable);
    void (*end_work)(const struct offload_work *work);
};

GPU_ENTRY extern const struct offload_calls profrt_offload;

/* The name of the variable at an address of the host's, which need not be terminated; or NULL. */
typedef const char *offload_variable_namer(const void *data, const void *address, size_t *length);

/* For the construct that has just been entered. Those that are reported within it are then taken
   to be the same one. */
void offload_name_variables(offload_variable_namer *namer, const void *data);

/* The end of a data region has no line of its own, and so takes that of its start. Each returns the
   place to use. */
struct offload_place offload_data_starts(struct offload_place place);
struct offload_place offload_data_ends(struct offload_place place);

bool offload_has_devices(void);
