/* For the GPU's tests: the mock of CUDA, and rows of prof export --format gpu-json. */
#pragma once

#include "test/support/json_output.h"

#define GPU_PROGRAMS SOURCE_DIR "/test/programs/gpu/"

/* The first element of an array whose member `key` matches a shell pattern. There must be one. */
json_t *row_where(json_t *root, const char *array, const char *key, const char *pattern);

#define ASSERT_FIGURE(row, path, expected) \
    ck_assert_double_eq_tol(number_at(row, path), expected, 1e-9)
