/* Feeds records straight to the part that adds them up, with no CUDA header. */
#include "runtime/gpu/records.h"

#include "runtime/core/measure.h"
#include "runtime/system/clock.h"

static uint64_t now;

static void call(const char *routine, uint32_t correlation)
{
    prof_frame outer = profrt_enter(profrt_region(KIND_ROUTINE, routine, "made.c", 1, 1));
    prof_frame inner = profrt_enter(profrt_region(KIND_GPU_API, "cudaLaunchKernel", "", 0, 0));
    gpu_note_launch(correlation, gpu_origin_here());
    profrt_exit(inner);
    profrt_exit(outer);
}

static void ran(const char *kernel, uint32_t correlation, uint32_t stream, uint64_t from,
                uint64_t to)
{
    gpu_add_record(&(struct gpu_record){GPU_KERNEL, kernel, correlation, 1, stream,
                                        now + from * 1000, now + to * 1000,
                                        .shape = {(uint32_t)(to - from), 1, 1, 128, 1, 1, 32}});
}

/* Many launches wait for their records, each with a stream of its own, and their numbers wrap. */
static void flood(void)
{
    for (uint32_t i = 0; i < LAUNCHES_KEPT; i++)
        call(i % 2 ? "odd" : "even", UINT32_MAX - 4096 + i * 64);
    gpu_batch_begin(now);
    for (uint32_t i = 0; i < LAUNCHES_KEPT; i++)
        ran("many", UINT32_MAX - 4096 + i * 64, i, 2 * i, 2 * i + 1);
    gpu_batch_end();
}

static void few(void)
{
    call("first", 1);
    call("second", 2);
    gpu_note_launch(3, &gpu_ignored_origin);
    gpu_batch_begin(now);
    gpu_describe_device(1, "Made \033[2J",
                        (uint64_t[]){1 << 30, 9, 0, 10, 32, 64, 32, 65536, 233472});
    ran("_Z4axpyPfi", 2, 8, 50, 250);
    ran("_Z4axpyPfi", 1, 7, 0, 100);
    ran("_Z4axpyPfi", 3, 7, 300, 400);
    ran("stray", 99, 7, 1000, 1010);
    gpu_add_record(
        &(struct gpu_record){GPU_COPY, "Copy", 1, 1, 7, now + 200000, now + 300000, 5000});
    gpu_add_metrics("_Z4axpyPfi", (double[GPU_METRIC_COUNT]){
                                      0.9, 0.1, 0.8, 1e5,
                                      1e9, [METRIC_SINGLE_FUSED] = 1e7, [METRIC_SINGLE_PEAK] = 8000,
                                      [METRIC_DRAM_BYTES] = 1.6e8, [METRIC_DRAM_THROUGHPUT] = 0.8,
                                      [METRIC_DRAM_PEAK] = 1000, [METRIC_DRAM_CLOCK_RATE] = 2e9});
    gpu_add_dropped(4);
    gpu_batch_end();
}

int main(int count, char **arguments)
{
    (void)arguments;
    gpu_records_start();
    now = (uint64_t)profrt_nanoseconds(CLOCK_REALTIME);
    if (count > 1)
        flood();
    else
        few();
    return 0;
}
