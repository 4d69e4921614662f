/* The `target` constructs, as OMPT numbers them. A data region enters data, and later exits it. */
#pragma once

#include "runtime/gpu/offload.h"

enum target_kind {
    TARGET_KERNEL = 1,
    TARGET_ENTER_DATA,
    TARGET_EXIT_DATA,
    TARGET_UPDATE,
    TARGET_KIND_MASK = 7, /* less the bit for nowait */
    TARGET_ON_HOST        /* not OMPT's: a kernel that libgomp runs in place */
};

static const struct offload_construct target_constructs[] = {
    [TARGET_ON_HOST] = {"omp target", "omp target kernel", .computes = true},
    [TARGET_KERNEL] = {"omp target", "omp target kernel", .maps = true},
    [TARGET_ENTER_DATA] = {"omp target enter data", .maps = true},
    [TARGET_EXIT_DATA] = {"omp target exit data", .maps = true},
    [TARGET_UPDATE] = {.label = "omp target update"}};
