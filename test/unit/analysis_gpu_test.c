/* The GPU part's arithmetic, and its reader on any bytes. */
#include <math.h>

#include "analysis/gpu/gpu.h"
#include "analysis/gpu/kernel_profile.h"
#include "runtime/gpu/cover.h"
#include "test/support/testing.h"

#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>
#define HAS_CALCULATOR 1
#else
#define HAS_CALCULATOR 0
#endif

static const uint64_t devices[][GPU_LIMIT_COUNT] = {{0, 9, 0, 132, 32, 64, 32, 65536, 233472},
                                                    {0, 8, 6, 84, 32, 48, 16, 65536, 102400},
                                                    {0, 7, 5, 40, 32, 32, 16, 65536, 65536},
                                                    {0, 7, 0, 80, 32, 64, 32, 65536, 98304}};

START_TEST(occupancy_names_its_limit)
{
    static const struct {
        uint64_t threads, registers, shared;
        double share;
        const char *limit;
    } cases[] = {{256, 32, 0, 1, ""},
                 {256, 64, 0, 0.5, "registers"},
                 {256, 32, 100000, 0.25, "shared memory"},
                 {32, 16, 0, 0.5, "block size"},
                 {768, 16, 0, 0.75, "block size"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        uint64_t shape[SHAPE_FIELD_COUNT] = {
            1, 1, 1, cases[i].threads, 1, 1, cases[i].registers, cases[i].shared};
        struct occupancy occupancy = occupancy_of(shape, devices[0]);
        ck_assert_double_eq(occupancy.share, cases[i].share);
        ck_assert_str_eq(occupancy.limit, cases[i].limit);
        ck_assert(isnan(occupancy_of(shape, (uint64_t[GPU_LIMIT_COUNT]){0}).share));
    }
}
END_TEST

START_TEST(occupancy_agrees_with_nvidias_calculator)
{
#if HAS_CALCULATOR
    uint64_t random = 11;
    for (int i = 0; i < 20000; i++) {
        const uint64_t *limits = devices[i % 4];
        uint64_t threads = 1 + next_random(&random, 1024), registers = next_random(&random, 256);
        uint64_t shared = next_random(&random, 49152) >> next_random(&random, 17);
        cudaOccDeviceProp device = {(int)limits[LIMIT_CAPABILITY_MAJOR],
                                    (int)limits[LIMIT_CAPABILITY_MINOR],
                                    1024,
                                    32 * (int)limits[LIMIT_WARPS],
                                    65536,
                                    65536,
                                    32,
                                    49152,
                                    limits[LIMIT_SHARED],
                                    1,
                                    49152,
                                    limits[LIMIT_CAPABILITY_MAJOR] >= 8 ? 1024 : 0};
        cudaOccFuncAttributes kernel = {
            .maxThreadsPerBlock = 1024, .numRegs = (int)registers, .sharedSizeBytes = shared};
        cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
        cudaOccResult result = {0};
        ck_assert(!cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state,
                                                           (int)threads, 0));
        uint64_t shape[SHAPE_FIELD_COUNT] = {1, 1, 1, threads, 1, 1, registers, shared};
        ck_assert_double_eq(occupancy_of(shape, limits).share,
                            result.activeBlocksPerMultiprocessor * ceil((double)threads / 32) /
                                (double)limits[LIMIT_WARPS]);
    }
#endif
}
END_TEST

START_TEST(overlaps_count_once)
{
    enum {
        LONGEST = 1000000,
        JITTER = 3000
    };
    static struct cover cover;
    static bool covered[LONGEST + JITTER + 8];
    uint64_t random = 5, length = 0;
    for (uint64_t time = 1; time < LONGEST; time += 5) {
        uint64_t start = time + next_random(&random, JITTER), end = start + next_random(&random, 8);
        cover_add(&cover, start, end);
        for (; start < end; covered[start++] = true)
            length += !covered[start];
    }
    ck_assert_uint_gt(cover.horizon, 0);
    ck_assert_uint_eq(cover.length, length);
    cover_add(&cover, 1, 2 * (uint64_t)LONGEST);
    ck_assert_uint_eq(cover.length, cover.last - cover.first);
}
END_TEST

static bool load_two_nodes(struct run *run, const struct thread *thread, struct profile *profile)
{
    (void)run, (void)thread;
    profile_add_node(profile, (struct node){0, NONE, NONE, .calls = 1});
    profile_add_node(profile, (struct node){1, 0, 0, .calls = 1});
    profile_sum_tree(profile);
    return true;
}

START_TEST(any_bytes_can_be_read)
{
    static const char *const tags[] = {SECTION_GPU, SECTION_GPU_DEVICE, SECTION_GPU_WORK,
                                       SECTION_GPU_METRICS, SECTION_GPU_COUNTERS};
    static unsigned char bytes[LENGTH(tags)][200];
    struct run *run = run_new("made");
    run->load = load_two_nodes;
    run_add_metric(run, "TIME", true);
    struct process process = {.thread_count = 1};
    for (uint32_t i = 0; i < 4; i++)
        APPEND(
            process.own.regions,
            run_add_region(run, (struct region){i ? KIND_GPU_API : KIND_ROOT, "name", "", i, i}));
    APPEND(run->threads, (struct thread){.process = &process, .metric_mask = 1});
    thread_list threads = all_threads(run);
    uint64_t random = 3, paths = 0;
    for (int round = 0; round < 5000; round++) {
        process.own.sections.count = 0;
        for (size_t i = 0; i < LENGTH(tags); i++) {
            for (size_t at = 0; at < sizeof *bytes; at++)
                bytes[i][at] =
                    (unsigned char)next_random(&random, next_random(&random, 12) ? 4 : 256);
            APPEND(process.own.sections,
                   (struct section){tags[i],
                                    cursor_over(bytes[i], next_random(&random, sizeof *bytes))});
        }
        struct gpu_use use = gpu_use_of(run, &threads);
        FOR_EACH (path, use.paths)
            paths += *path->path && path->region < run->regions.count;
        gpu_use_free(&use);
    }
    ck_assert_uint_gt(paths, 100);
    free(threads.items);
    free(process.own.regions.items);
    free(process.own.sections.items);
    run_free(run);
}
END_TEST

START_TEST(metrics_name_the_limit)
{
    static const struct {
        const char *words;
        double waves, metrics[GPU_METRIC_COUNT];
    } cases[] = {
#define LOAD(compute, memory) \
    [METRIC_COMPUTE_THROUGHPUT] = (compute), [METRIC_MEMORY_THROUGHPUT] = (memory)
#define PEAKS                                                                       \
    [METRIC_NANOSECONDS] = 1e9, [METRIC_CLOCK_RATE] = 1, [METRIC_DOUBLE_PEAK] = 10, \
    [METRIC_SINGLE_PEAK] = 100, [METRIC_HALF_PEAK] = 100
        {"bandwidth of L2",
         4,
         {LOAD(0.2, 0.9), [METRIC_L2_THROUGHPUT] = 0.9, [METRIC_DRAM_THROUGHPUT] = 0.3}},
        {"tensor cores", 4, {LOAD(0.9, 0.7), [METRIC_TENSOR_USE] = 0.9}},
        {"in double precision",
         4,
         {LOAD(0.9, 0.1), PEAKS, [METRIC_DOUBLE_FUSED] = 8, [METRIC_SINGLE_FUSED] = 9}},
        {"in single precision", 4, {LOAD(0.9, 0.1), PEAKS, [METRIC_SINGLE_ADDS] = 90}},
        {"same branches",
         4,
         {LOAD(0.9, 0.1), PEAKS, [METRIC_SINGLE_ADDS] = 1, [METRIC_ACTIVE_THREADS] = 8}},
        {"fills 25.0% of the device", 0.25, {LOAD(0.1, 0.1)}},
        {"wait for barriers for 50.0%",
         NAN,
         {LOAD(0.3, 0.3), [METRIC_CYCLES_PER_INSTRUCTION] = 10, [STALL_GLOBAL_MEMORY] = 1,
          [STALL_SHARED_MEMORY] = 1, [STALL_DEPENDENCE] = 2, [STALL_BARRIER] = 5}},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        ASSERT_CONTAINS(kernel_limit(cases[i].metrics, cases[i].waves), cases[i].words);
    ck_assert_ptr_null(kernel_limit((double[GPU_METRIC_COUNT]){LOAD(NAN, 0.9)}, 1));
}
END_TEST

void add_tests(void)
{
    ADD_TEST(metrics_name_the_limit);
    ADD_TEST(occupancy_names_its_limit);
    ADD_TEST_IF(HAS_CALCULATOR, occupancy_agrees_with_nvidias_calculator,
                "CUDA's headers are absent");
    ADD_TEST(overlaps_count_once);
    ADD_TEST(any_bytes_can_be_read);
}
