/* The hardware metrics of a kernel. Their order is stored in files: only append. */
#pragma once

#define GPU_THROUGHPUT(unit) unit "throughput.avg.pct_of_peak_sustained_elapsed"
#define GPU_OPERATIONS(name) "smsp__sass_thread_inst_executed_op_" name "_pred_on.sum"
#define GPU_PEAK(name) "sm__sass_thread_inst_executed_op_" name "_pred_on.sum.peak_sustained"
#define GPU_STALL(name) "smsp__average_warps_issue_stalled_" name "_per_issue_active.ratio"

/* Adds, multiplications and fused ones, and then the most fused ones in a cycle. */
#define GPU_PRECISION_METRICS(X, precision, letter)       \
    X(precision##_ADDS, GPU_OPERATIONS(letter "add"))     \
    X(precision##_PRODUCTS, GPU_OPERATIONS(letter "mul")) \
    X(precision##_FUSED, GPU_OPERATIONS(letter "fma"))    \
    X(precision##_PEAK, GPU_PEAK(letter "fma"))

/* X(constant, NVIDIA's name). A percentage is stored as a fraction. A stall is in cycles for each
   instruction that a warp issues, and so is a part of METRIC_CYCLES_PER_INSTRUCTION. */
#define GPU_METRICS(X)                                                                      \
    X(METRIC_ACHIEVED_OCCUPANCY, "sm__warps_active.avg.pct_of_peak_sustained_active")       \
    X(METRIC_COMPUTE_THROUGHPUT, GPU_THROUGHPUT("sm__"))                                    \
    X(METRIC_MEMORY_THROUGHPUT, GPU_THROUGHPUT("gpu__compute_memory_"))                     \
    X(METRIC_NANOSECONDS, "gpu__time_duration.sum")                                         \
    X(METRIC_CLOCK_RATE, "sm__cycles_elapsed.avg.per_second")                               \
    GPU_PRECISION_METRICS(X, METRIC_DOUBLE, "d")                                            \
    GPU_PRECISION_METRICS(X, METRIC_SINGLE, "f")                                            \
    GPU_PRECISION_METRICS(X, METRIC_HALF, "h")                                              \
    X(METRIC_TENSOR_USE, "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed") \
    X(METRIC_ACTIVE_THREADS, "smsp__average_thread_inst_executed_per_inst_executed.ratio")  \
    X(METRIC_L1_SECTORS, "l1tex__t_sectors.sum")                                            \
    X(METRIC_L1_HIT_RATE, "l1tex__t_sector_hit_rate.pct")                                   \
    X(METRIC_L1_THROUGHPUT, GPU_THROUGHPUT("l1tex__"))                                      \
    X(METRIC_L2_SECTORS, "lts__t_sectors.sum")                                              \
    X(METRIC_L2_HIT_RATE, "lts__t_sector_hit_rate.pct")                                     \
    X(METRIC_L2_THROUGHPUT, GPU_THROUGHPUT("lts__"))                                        \
    X(METRIC_DRAM_BYTES, "dram__bytes.sum")                                                 \
    X(METRIC_DRAM_THROUGHPUT, GPU_THROUGHPUT("gpu__dram_"))                                 \
    X(METRIC_DRAM_PEAK, "dram__bytes.sum.peak_sustained")                                   \
    X(METRIC_DRAM_CLOCK_RATE, "dram__cycles_elapsed.avg.per_second")                        \
    X(METRIC_CYCLES_PER_INSTRUCTION, "smsp__average_warp_latency_per_inst_issued.ratio")    \
    X(STALL_GLOBAL_MEMORY, GPU_STALL("long_scoreboard"))                                    \
    X(STALL_SHARED_MEMORY, GPU_STALL("short_scoreboard"))                                   \
    X(STALL_DEPENDENCE, GPU_STALL("wait"))                                                  \
    X(STALL_BARRIER, GPU_STALL("barrier"))                                                  \
    X(STALL_FENCE, GPU_STALL("membar"))                                                     \
    X(STALL_ARITHMETIC_PIPE, GPU_STALL("math_pipe_throttle"))                               \
    X(STALL_GLOBAL_QUEUE, GPU_STALL("lg_throttle"))                                         \
    X(STALL_SHARED_QUEUE, GPU_STALL("mio_throttle"))                                        \
    X(STALL_TEXTURE_QUEUE, GPU_STALL("tex_throttle"))                                       \
    X(STALL_BRANCH, GPU_STALL("branch_resolving"))                                          \
    X(STALL_INSTRUCTION_FETCH, GPU_STALL("no_instruction"))                                 \
    X(STALL_CONSTANT_CACHE, GPU_STALL("imc_miss"))                                          \
    X(STALL_TENSOR, GPU_STALL("gmma"))                                                      \
    X(STALL_DRAIN, GPU_STALL("drain"))                                                      \
    X(STALL_SLEEP, GPU_STALL("sleeping"))                                                   \
    X(STALL_DISPATCH, GPU_STALL("dispatch_stall"))                                          \
    X(STALL_NOT_SELECTED, GPU_STALL("not_selected"))

enum gpu_metric {
#define X(constant, name) constant,
    GPU_METRICS(X)
#undef X
    GPU_METRIC_COUNT,
    FIRST_GPU_METRIC_COUNT = METRIC_NANOSECONDS /* those of SECTION_GPU_METRICS */
};

static inline const char *gpu_metric_name(enum gpu_metric metric)
{
#define X(constant, name) name,
    static const char *const names[] = {GPU_METRICS(X)};
#undef X
    return names[metric];
}
