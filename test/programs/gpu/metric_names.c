/* Asks the real CUPTI, which needs no GPU for this, to plan the passes for the metrics on each chip
   that is named. Prints the metrics that a chip lacks. */
#include <cupti_profiler_host.h>
#include <stdio.h>

#include "runtime/format/gpu_metrics.h"

#define ASK(type, name, ...)                                                         \
    CUpti_Profiler_Host_##type##_Params name = {                                     \
        .structSize = CUpti_Profiler_Host_##type##_Params_STRUCT_SIZE, __VA_ARGS__}; \
    CUptiResult name##_error = cuptiProfilerHost##type(&name)

int main(int count, char **chips)
{
    while (--count) {
        const char *names[GPU_METRIC_COUNT];
        size_t known = 0;
        ASK(Initialize, host, .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
            .pChipName = *++chips);
        for (int i = 0; !host_error && i < GPU_METRIC_COUNT; i++) {
            ASK(GetMetricProperties, facts, .pHostObject = host.pHostObject,
                .pMetricName = gpu_metric_name(i));
            if (facts_error)
                printf("%s lacks %s\n", *chips, gpu_metric_name(i));
            else
                names[known++] = gpu_metric_name(i);
        }
        ASK(ConfigAddMetrics, add, .pHostObject = host.pHostObject, .ppMetricNames = names,
            .numMetrics = known);
        ASK(GetConfigImageSize, size, .pHostObject = host.pHostObject);
        if (host_error || add_error || size_error)
            return 1;
    }
    return 0;
}
