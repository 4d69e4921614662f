#include "analysis/loops/count_metrics.h"

#include <string.h>

struct count_metrics count_metrics_of(const struct run *run)
{
    struct count_metrics metrics = {.memory_misses = run_find_metric(run, "PAPI_L3_TCM")};
    char names[] = COUNTED_METRICS, *rest = names;
    for (size_t kind = 0; kind < COUNTED_KINDS; kind++)
        metrics.counts[kind] = run_find_metric(run, strsep(&rest, ":"));
    memcpy(metrics.flops, metrics.counts, sizeof metrics.flops);
    if (metrics.counts[0] != NONE)
        return metrics;
    uint32_t doubles = run_find_metric(run, "PAPI_DP_OPS"),
             all = run_find_metric(run, "PAPI_FP_OPS");
    uint32_t singles = metrics.counts[COUNTED_SINGLE] = run_find_metric(run, "PAPI_SP_OPS");
    bool is_split = all == NONE || (doubles != NONE && singles != NONE);
    metrics.flops[0] = !is_split ? all : doubles != NONE ? doubles : singles;
    metrics.flops[1] = is_split && doubles != NONE ? singles : NONE;
    return metrics;
}

enum count_source count_source_of(const struct run *run)
{
    struct count_metrics metrics = count_metrics_of(run);
    return metrics.counts[0] != NONE  ? COUNTS_FROM_TRANSLATION
           : metrics.flops[0] != NONE ? COUNTS_FROM_PAPI
                                      : COUNTS_NONE;
}
