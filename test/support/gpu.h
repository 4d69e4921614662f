/* For the GPU's tests: the mock of CUDA, and rows of prof export --format gpu-json. */
#pragma once

#include "test/support/json_output.h"

#define GPU_PROGRAMS SOURCE_DIR "/test/programs/gpu/"

/* Builds a.out, which makes up records without CUDA. */
#define BUILD_GPU_RECORDS                                                                    \
    CONFIGURED_CC " -D_GNU_SOURCE -I" SOURCE_DIR " " GPU_PROGRAMS "records.c " SOURCE_DIR    \
                  "/runtime/gpu/collector.c " SOURCE_DIR "/runtime/gpu/cover.c " SOURCE_DIR  \
                  "/runtime/gpu/launches.c " SOURCE_DIR "/runtime/gpu/origins.c " SOURCE_DIR \
                  "/runtime/gpu/sites.c " SOURCE_DIR "/runtime/gpu/records.c -L" BUILD_DIR   \
                  "/lib -Wl,-rpath," BUILD_DIR "/lib -lprof -pthread"

/* The first element of an array whose member `key` matches a shell pattern. There must be one. */
json_t *row_where(json_t *root, const char *array, const char *key, const char *pattern);

#define ASSERT_FIGURE(row, path, expected) \
    ck_assert_double_eq_tol(number_at(row, path), expected, 1e-9)
