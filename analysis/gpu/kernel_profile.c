#include "analysis/gpu/kernel_profile.h"

#include <math.h>

#include "analysis/support/text.h"
#include "instrumentor/support/memory.h"

#define SECTOR_BYTES 32
/* Below this share of both peaks, a kernel is waiting and not working. */
#define BUSY_UNIT 0.6
#define LEAST_STALL 0.05

static const struct stall_kind {
    enum gpu_metric metric;
    const char *reason, *advice;
} stall_kinds[] = {
    {STALL_GLOBAL_MEMORY, "loads from global memory",
     "Have neighbouring threads read neighbouring words, or keep more warps or loads in flight."},
    {STALL_SHARED_MEMORY, "shared memory and special functions",
     "Look for bank conflicts, and keep values that are used often in registers."},
    {STALL_DEPENDENCE, "the result of an earlier instruction",
     "Give each thread independent work, by unrolling, or keep more warps resident."},
    {STALL_BARRIER, "barriers",
     "Even out the warps' work before each barrier, or use smaller blocks."},
    {STALL_FENCE, "memory fences", "Use fewer fences, or ones of a narrower scope."},
    {STALL_ARITHMETIC_PIPE, "a busy arithmetic unit",
     "Use a lower precision where that is enough, or do less arithmetic."},
    {STALL_GLOBAL_QUEUE, "room in the queue of global accesses",
     "Use fewer, wider loads and stores, and avoid arrays in local memory."},
    {STALL_SHARED_QUEUE, "room in the queue of shared accesses",
     "Use fewer, wider accesses to shared memory."},
    {STALL_TEXTURE_QUEUE, "room in the queue of texture accesses",
     "Use fewer texture fetches, or plain loads."},
    {STALL_BRANCH, "branches", "Use fewer branches, and make a warp's threads take the same ones."},
    {STALL_INSTRUCTION_FETCH, "instructions to be fetched",
     "Make the kernel's code shorter, by unrolling less, or give each launch more work."},
    {STALL_CONSTANT_CACHE, "the constant cache",
     "Give each launch more work, and have a warp's threads read the same constant."},
    {STALL_TENSOR, "tensor cores", "Overlap their work with the loading of the next tile."},
    {STALL_DRAIN, "their last stores", "Have neighbouring threads write neighbouring words."},
    {STALL_SLEEP, "sleeps", "Sleep for less time, or less often."},
    {STALL_DISPATCH, "the dispatcher", "Do less work in each thread."},
    {STALL_NOT_SELECTED, "their turn", "There are warps enough, so do less work in each."},
};

static void add_arithmetic(struct kernel_profile *profile, const double *metrics)
{
    /* An instruction of half precision works on a pair. */
    static const struct {
        const char *name;
        enum gpu_metric adds, products, fused, peak;
        double lanes;
    } kinds[PRECISION_COUNT] = {
#define KIND(name, prefix, lanes) \
    {name, prefix##_ADDS, prefix##_PRODUCTS, prefix##_FUSED, prefix##_PEAK, lanes}
        KIND("double", METRIC_DOUBLE, 1), KIND("single", METRIC_SINGLE, 1),
        KIND("half", METRIC_HALF, 2)};
    double seconds_at_peak = 0;
    for (int i = 0; i < PRECISION_COUNT; i++) {
        double operations = kinds[i].lanes * (metrics[kinds[i].adds] + metrics[kinds[i].products] +
                                              2 * metrics[kinds[i].fused]);
        double peak = kinds[i].lanes * 2 * metrics[kinds[i].peak] * metrics[METRIC_CLOCK_RATE];
        profile->precisions[i] = (struct kernel_precision){kinds[i].name, operations, peak};
        profile->operations += operations;
        seconds_at_peak += operations > 0 ? operations / peak : 0;
    }
    profile->rate = profile->operations / profile->seconds;
    profile->peak_rate = profile->operations / seconds_at_peak;
}

static void add_stalls(struct kernel_profile *profile, const double *metrics)
{
    for (size_t i = 0; i < COUNT_OF(stall_kinds); i++) {
        const struct stall_kind *kind = &stall_kinds[i];
        struct kernel_stall stall = {kind->reason, kind->advice,
                                     metrics[kind->metric] /
                                         metrics[METRIC_CYCLES_PER_INSTRUCTION]};
        if (!isfinite(stall.share) || stall.share < LEAST_STALL)
            continue;
        profile->stall_count += profile->stall_count < MOST_STALLS;
        for (struct kernel_stall *at = profile->stalls; at < profile->stalls + MOST_STALLS; at++) {
            struct kernel_stall other = *at;
            if (stall.share > other.share)
                *at = stall, stall = other;
        }
    }
}

struct kernel_profile kernel_profile_of(const double metrics[GPU_METRIC_COUNT])
{
    struct kernel_profile profile = {
        .seconds = metrics[METRIC_NANOSECONDS] / 1e9,
        .levels = {{"L1", SECTOR_BYTES * metrics[METRIC_L1_SECTORS], metrics[METRIC_L1_HIT_RATE],
                    metrics[METRIC_L1_THROUGHPUT]},
                   {"L2", SECTOR_BYTES * metrics[METRIC_L2_SECTORS], metrics[METRIC_L2_HIT_RATE],
                    metrics[METRIC_L2_THROUGHPUT]},
                   {"DRAM", metrics[METRIC_DRAM_BYTES], NAN, metrics[METRIC_DRAM_THROUGHPUT]}},
        .peak_bandwidth = metrics[METRIC_DRAM_PEAK] * metrics[METRIC_DRAM_CLOCK_RATE]};
    add_arithmetic(&profile, metrics);
    add_stalls(&profile, metrics);
    profile.intensity = profile.operations / metrics[METRIC_DRAM_BYTES];
    double by_memory = profile.intensity * profile.peak_bandwidth;
    profile.roof =
        isnan(by_memory) || isnan(profile.peak_rate) ? NAN : fmin(by_memory, profile.peak_rate);
    return profile;
}

static char *memory_limit(const struct kernel_profile *profile, double throughput)
{
    static const char *const advice[LEVEL_COUNT] = {
        "Use fewer, wider accesses, with neighbouring threads on neighbouring words.",
        "Reuse data within a block, in shared memory or registers.",
        "Move fewer bytes: fuse kernels, reuse data, or use a lower precision."};
    /* The figure for all memory is that of its busiest part, which may be none of these. */
    for (int i = LEVEL_COUNT; i--;)
        if (profile->levels[i].throughput > 0.9 * throughput)
            return format_text("Limited by the bandwidth of %s, at %s of its peak. %s",
                               profile->levels[i].name,
                               as_percentage(profile->levels[i].throughput).text, advice[i]);
    return format_text("Limited by the memory system, at %s of its peak. %s",
                       as_percentage(throughput).text, advice[0]);
}

static char *compute_limit(const struct kernel_profile *profile, const double *metrics)
{
    double throughput = metrics[METRIC_COMPUTE_THROUGHPUT];
    const struct kernel_precision *most = profile->precisions;
    for (const struct kernel_precision *each = most; each < profile->precisions + PRECISION_COUNT;
         each++)
        if (each->operations / each->peak_rate > most->operations / most->peak_rate)
            most = each;
    struct figure share = as_percentage(throughput);
    if (metrics[METRIC_TENSOR_USE] > 0.9 * throughput)
        return format_text("Limited by the tensor cores, at %s of their peak. Only less arithmetic "
                           "or a lower precision will help.",
                           share.text);
    /* Without fused operations, a unit that is always busy reaches half of its peak rate. */
    if (profile->rate > 0.45 * throughput * profile->peak_rate)
        return format_text("Limited by arithmetic in %s precision, with the multiprocessors at %s "
                           "of their peak. Do less of it, or use a lower precision.",
                           most->name, share.text);
    return format_text(
        "Limited by instructions, with the multiprocessors at %s of their peak. %s", share.text,
        metrics[METRIC_ACTIVE_THREADS] < 24
            ? "Many threads of each warp are idle, so make them take the same branches."
            : "Look for index arithmetic, conversions and divisions that can be avoided.");
}

char *kernel_limit(const double metrics[GPU_METRIC_COUNT], double waves)
{
    struct kernel_profile profile = kernel_profile_of(metrics);
    double compute = metrics[METRIC_COMPUTE_THROUGHPUT], memory = metrics[METRIC_MEMORY_THROUGHPUT];
    if (isnan(compute) || isnan(memory))
        return NULL;
    if (fmax(compute, memory) >= BUSY_UNIT)
        return memory >= compute ? memory_limit(&profile, memory)
                                 : compute_limit(&profile, metrics);
    if (waves < 1)
        return format_text("Limited by its size: the grid fills %s of the device. Launch more "
                           "blocks, or run other kernels beside it.",
                           as_percentage(waves).text);
    if (!profile.stall_count)
        return copy_text("Limited by latency: neither arithmetic nor memory is near its peak.");
    return format_text("Limited by latency: warps wait for %s for %s of their time. %s",
                       profile.stalls->reason, as_percentage(profile.stalls->share).text,
                       profile.stalls->advice);
}
