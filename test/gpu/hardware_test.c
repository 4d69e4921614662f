/* make check-gpu: known work on a real GPU, which should be otherwise idle. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "test/support/gpu.h"
#include "test/support/testing.h"

#define BUILD_KNOWN " -O2 -g -Xcompiler -fno-inline -arch=native " GPU_PROGRAMS "known.cu -ldl"

enum {
    BYTES = 1 << 22,
    TRIES = 5
};

START_TEST(counts_bytes_and_times_are_right)
{
    RUN("%s" BUILD_KNOWN, _i ? "PROF_CXX=nvcc prof_cxx.sh" : "nvcc");
    double by_events = strtod(RUN("%s ./a.out", _i ? "" : "prof run --"), NULL);
    json_t *gpu = JSON_FROM("prof export --format gpu-json");
    ck_assert_uint_eq(length_at(gpu, "cautions"), 0);
    json_t *spin = row_where(gpu, "work", "name", "spin(*");
    json_t *fill = row_where(gpu, "work", "name", "*fill<int>*");
    ASSERT_FIGURE(spin, "count", 100);
    ASSERT_FIGURE(fill, "count", 250);
    ASSERT_FIGURE(fill, "grid.0", 64);
    ASSERT_FIGURE(fill, "block.0", 128);
    ASSERT_FIGURE(fill, "occupancy", 1);
    ASSERT_FIGURE(row_where(gpu, "work", "name", "in_graph(*"), "count", 40);
    ASSERT_FIGURE(row_where(gpu, "work", "name", "Copy host to device*"), "bytes", 3.0 * BYTES);
    ASSERT_FIGURE(row_where(gpu, "work", "name", "Copy device to host*"), "bytes", BYTES / 2.0);
    ASSERT_FIGURE(row_where(gpu, "work", "name", "Memset"), "bytes", BYTES);
    ASSERT_FIGURE(row_where(gpu, "paths", "path", "*graphs => *GraphLaunch"), "count", 40);
    ASSERT_FIGURE(row_where(gpu, "paths", "path", "main => move_data*LaunchKernel"), "count", 250);
    ck_assert_double_ge(number_at(gpu, "devices.0.peak_memory"), BYTES);
    printf("kernel time: %.4f of that by CUDA's events (within 0.02 of 1)\n",
           number_at(spin, "mean") / by_events);
    ASSERT_NEAR(number_at(spin, "mean"), by_events, 0.02);
}
END_TEST

START_TEST(metrics_come_or_the_cause_does)
{
    RUN("nvcc" BUILD_KNOWN " && PROF_GPU_METRICS=fill prof run -- ./a.out");
    json_t *gpu = JSON_FROM("prof export --format gpu-json");
    json_t *fill = row_where(gpu, "work", "name", "*fill<int>*");
    ASSERT_FIGURE(fill, "count", 250);
    if (json_is_null(json_at(fill, "achieved_occupancy")))
        ASSERT_CONTAINS(text_at(gpu, "cautions.0"), "NVreg_RestrictProfilingToAdminUsers");
    else
        ck_assert(number_at(fill, "achieved_occupancy") > 0 &&
                  number_at(fill, "achieved_occupancy") <= 1 &&
                  number_at(fill, "first_launch.levels.1.bytes") > 0 &&
                  *text_at(fill, "first_launch.limit"));
}
END_TEST

static double launch_time(const char *prefix, const char *arguments)
{
    double least = INFINITY;
    for (int i = 0; i < TRIES; i++)
        least = fmin(least, strtod(RUN("%s ./a.out %s", prefix, arguments), NULL));
    return least;
}

START_TEST(overhead_is_low)
{
    RUN("nvcc" BUILD_KNOWN " && " CONFIGURED_CC " -O2 -shared -fPIC -o bare.so " CUDA_FLAGS
        " " GPU_PROGRAMS "bare.c " CUPTI_LIBS);
    const char *bare = "CUDA_INJECTION64_PATH=$PWD/bare.so", *prof = "prof run --";
    double plain = launch_time("", "100000 0");
    printf("an empty launch: %.2f us; a bare CUPTI subscriber adds %.2f us, and prof %.2f us\n",
           1e6 * plain, 1e6 * (launch_time(bare, "100000 0") - plain),
           1e6 * (launch_time(prof, "100000 0") - plain));
    plain = launch_time("", "5000 100");
    double ratio = launch_time(prof, "5000 100") / plain;
    printf("100 us kernels: %.4fx under a bare subscriber, and %.4fx under prof (at most 1.02x)\n",
           launch_time(bare, "5000 100") / plain, ratio);
    fflush(stdout);
    ck_assert_double_le(ratio, 1.02);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(counts_bytes_and_times_are_right, 2);
    ADD_TEST(metrics_come_or_the_cause_does);
    ADD_TEST(overhead_is_low);
}
