/* Hardware metrics, through CUPTI's range profiler. It runs a kernel several times, restoring its
   memory in between, so only the first launch of each chosen kernel is measured. */
#include "runtime/gpu/cupti_adapter.h"

#if __has_include(<cupti_range_profiler.h>)
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <fnmatch.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/record/settings.h"

enum {
    LONGEST_PATTERN = 512,
    MOST_TRIES = 3 /* a launch that is only captured into a graph runs nothing */
};

/* Held from the start of a measurement to its end. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static bool has_failed;
static struct prof_map tries_left; /* by kernel */

static struct session {
    int *tries_left;
    CUpti_Profiler_Host_Object *host;
    CUpti_RangeProfiler_Object *profiler;
    uint8_t *availability, *configuration, *counters;
    size_t configuration_size, counters_size;
    size_t count; /* of the metrics that this chip has */
    enum gpu_metric metrics[GPU_METRIC_COUNT];
    const char *names[GPU_METRIC_COUNT];
} session;

/* Declares `name`, calls the function with it, and returns false from the caller on failure. */
#define STEP(function, type, name, ...)                                                          \
    CUpti_##type##_Params name = {.structSize = CUpti_##type##_Params_STRUCT_SIZE, __VA_ARGS__}; \
    AGAIN(function, name)
#define AGAIN(function, name)                                   \
    if (!SUCCEEDS(gpu_note_metrics_failure, function, &(name))) \
    return false

/* A linker's name holds each identifier of the source's, so :: matches what lies between them. */
static bool is_chosen(const char *kernel)
{
    for (const char *at = profrt_settings.gpu_metrics; *(at += strspn(at, ", "));) {
        char pattern[LONGEST_PATTERN] = "*";
        size_t length = 1;
        for (; *at && !strchr(", ", *at); at++)
            if (length < sizeof pattern - 2)
                pattern[length++] = (char)(*at == ':' ? '*' : *at);
        pattern[length] = '*';
        if (!fnmatch(pattern, kernel, 0))
            return true;
    }
    return false;
}

static int *tries_for(const char *kernel)
{
    uint64_t key = text_key(kernel);
    int *tries = profrt_map_find(&tries_left, key);
    if (!tries && (tries = profrt_allocate(sizeof *tries))) {
        *tries = is_chosen(kernel) ? MOST_TRIES : 0;
        profrt_begin_work();
        profrt_map_add(&tries_left, key, tries);
        profrt_end_work();
    }
    return tries;
}

/* Asking for a metric that the chip lacks would spoil the whole configuration. */
static void choose_metrics(void)
{
    for (enum gpu_metric metric = 0; metric < GPU_METRIC_COUNT; metric++) {
        CUpti_Profiler_Host_GetMetricProperties_Params facts = {
            .structSize = CUpti_Profiler_Host_GetMetricProperties_Params_STRUCT_SIZE,
            .pHostObject = session.host,
            .pMetricName = gpu_metric_name(metric)};
        if (CUPTI(cuptiProfilerHostGetMetricProperties)(&facts) != CUPTI_SUCCESS)
            continue;
        session.metrics[session.count] = metric;
        session.names[session.count++] = facts.pMetricName;
    }
}

static bool configure(CUcontext context)
{
    uint32_t device;
    if (!SUCCEEDS(gpu_note_metrics_failure, cuptiGetDeviceId, context, &device))
        return false;
    STEP(cuptiProfilerInitialize, Profiler_Initialize, initialize, .pPriv = NULL);
    STEP(cuptiDeviceGetChipName, Device_GetChipName, chip, .deviceIndex = device);
    STEP(cuptiProfilerGetCounterAvailability, Profiler_GetCounterAvailability, available,
         .ctx = context);
    available.pCounterAvailabilityImage = session.availability =
        calloc(1, available.counterAvailabilityImageSize);
    AGAIN(cuptiProfilerGetCounterAvailability, available);
    STEP(cuptiProfilerHostInitialize, Profiler_Host_Initialize, host,
         .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip.pChipName,
         .pCounterAvailabilityImage = session.availability);
    session.host = host.pHostObject;
    choose_metrics();
    STEP(cuptiProfilerHostConfigAddMetrics, Profiler_Host_ConfigAddMetrics, add,
         .pHostObject = session.host, .ppMetricNames = session.names, .numMetrics = session.count);
    STEP(cuptiProfilerHostGetConfigImageSize, Profiler_Host_GetConfigImageSize, size,
         .pHostObject = session.host);
    session.configuration = calloc(1, session.configuration_size = size.configImageSize);
    STEP(cuptiProfilerHostGetConfigImage, Profiler_Host_GetConfigImage, image,
         .pHostObject = session.host, .configImageSize = session.configuration_size,
         .pConfigImage = session.configuration);
    return true;
}

static bool start_counting(CUcontext context)
{
    STEP(cuptiRangeProfilerEnable, RangeProfiler_Enable, enable, .ctx = context);
    session.profiler = enable.pRangeProfilerObject;
    STEP(cuptiRangeProfilerGetCounterDataSize, RangeProfiler_GetCounterDataSize, size,
         .pRangeProfilerObject = session.profiler, .pMetricNames = session.names,
         .numMetrics = session.count, .maxNumOfRanges = 1, .maxNumRangeTreeNodes = 1);
    session.counters = calloc(1, session.counters_size = size.counterDataSize);
    STEP(cuptiRangeProfilerCounterDataImageInitialize, RangeProfiler_CounterDataImage_Initialize,
         image, .pRangeProfilerObject = session.profiler, .counterDataSize = session.counters_size,
         .pCounterData = session.counters);
    STEP(cuptiRangeProfilerSetConfig, RangeProfiler_SetConfig, set,
         .pRangeProfilerObject = session.profiler, .configSize = session.configuration_size,
         .pConfig = session.configuration, .counterDataImageSize = session.counters_size,
         .pCounterDataImage = session.counters, .range = CUPTI_AutoRange,
         .replayMode = CUPTI_KernelReplay, .maxRangesPerPass = 1, .numNestingLevels = 1,
         .minNestingLevel = 1, .targetNestingLevel = 1);
    STEP(cuptiRangeProfilerStart, RangeProfiler_Start, start,
         .pRangeProfilerObject = session.profiler);
    return true;
}

static bool read_counters(const char *kernel, bool *has_run)
{
    STEP(cuptiRangeProfilerStop, RangeProfiler_Stop, stop,
         .pRangeProfilerObject = session.profiler);
    STEP(cuptiRangeProfilerDecodeData, RangeProfiler_DecodeData, decode,
         .pRangeProfilerObject = session.profiler);
    STEP(cuptiRangeProfilerGetCounterDataInfo, RangeProfiler_GetCounterDataInfo, ranges,
         .pCounterDataImage = session.counters, .counterDataImageSize = session.counters_size);
    if (!(*has_run = ranges.numTotalRanges))
        return true;
    double given[GPU_METRIC_COUNT] = {0}, values[GPU_METRIC_COUNT];
    STEP(cuptiProfilerHostEvaluateToGpuValues, Profiler_Host_EvaluateToGpuValues, evaluate,
         .pHostObject = session.host, .pCounterDataImage = session.counters,
         .counterDataImageSize = session.counters_size, .ppMetricNames = session.names,
         .numMetrics = session.count, .pMetricValues = given);
    for (int i = 0; i < GPU_METRIC_COUNT; i++)
        values[i] = NAN;
    for (size_t i = 0; i < session.count; i++)
        values[session.metrics[i]] = given[i] / (strstr(session.names[i], ".pct") ? 100 : 1);
    gpu_batch_begin(0);
    gpu_add_metrics(kernel, values);
    gpu_batch_end();
    *session.tries_left = 0;
    return true;
}

static void end_session(void)
{
    if (session.profiler)
        CUPTI(cuptiRangeProfilerDisable)
    (&(CUpti_RangeProfiler_Disable_Params){CUpti_RangeProfiler_Disable_Params_STRUCT_SIZE, NULL,
                                           session.profiler});
    if (session.host)
        CUPTI(cuptiProfilerHostDeinitialize)
    (&(CUpti_Profiler_Host_Deinitialize_Params){CUpti_Profiler_Host_Deinitialize_Params_STRUCT_SIZE,
                                                NULL, session.host});
    free(session.availability);
    free(session.configuration);
    free(session.counters);
    session = (struct session){0};
    pthread_mutex_unlock(&mutex);
}

bool cupti_metrics_begin(CUcontext context, const char *kernel)
{
    pthread_mutex_lock(&mutex); /* also keeps other threads' kernels out of a measurement */
    profrt_busy++;
    session.tries_left = has_failed ? NULL : tries_for(kernel);
    bool measures = session.tries_left && *session.tries_left > 0;
    if (measures) {
        --*session.tries_left;
        measures = configure(context) && start_counting(context);
        has_failed = !measures;
    }
    if (!measures)
        end_session();
    profrt_busy--;
    return measures;
}

bool cupti_metrics_end(const char *kernel)
{
    bool has_run = true;
    profrt_busy++;
    has_failed = !read_counters(kernel, &has_run);
    end_session();
    profrt_busy--;
    return has_run;
}

#else

bool cupti_metrics_begin(CUcontext context, const char *kernel)
{
    (void)context, (void)kernel;
    gpu_note_metrics_failure("prof was built with a CUPTI that has no range profiler");
    return false;
}

bool cupti_metrics_end(const char *kernel)
{
    (void)kernel;
    return true;
}

#endif
