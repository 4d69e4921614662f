/* Stands in for both the driver and libcupti, with the headers' newest records. As they do, it
   loads the injected library in the middle of the first call, nests the driver's calls in the
   runtime's, and hands over a full buffer on another thread. MOCK_REFUSES names a function that is
   to fail. */
#include "mock.h"

#include <cupti.h>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    RECORD_ROOM = 512,
    REPLAYS = 3
};

static CUpti_CallbackFunc callback;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static bool domains[CUPTI_CB_DOMAIN_SIZE], kinds[CUPTI_ACTIVITY_KIND_COUNT];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static uint8_t *buffer;
static size_t capacity, filled;
static bool has_unfinished, is_counting, has_range;
static atomic_size_t dropped;
static atomic_uint last_correlation;
static _Atomic uint64_t stream_ends[64];

static bool refuses(const char *function)
{
    const char *refused = getenv("MOCK_REFUSES");
    return refused && !strcmp(refused, function);
}

static void *deliver(void *unused)
{
    if (buffer)
        complete(NULL, 0, buffer, capacity, filled);
    buffer = NULL;
    capacity = filled = 0;
    has_unfinished = false;
    return unused;
}

static void emit(const void *record, size_t size)
{
    if (!kinds[((const CUpti_Activity *)record)->kind])
        return;
    pthread_mutex_lock(&mutex);
    if (filled + RECORD_ROOM > capacity) {
        pthread_t worker;
        pthread_create(&worker, NULL, deliver, NULL);
        pthread_join(worker, NULL);
        request(&buffer, &capacity, &(size_t){0});
    }
    memcpy(buffer + filled, record, size);
    filled += RECORD_ROOM;
    pthread_mutex_unlock(&mutex);
}

#define EMIT(type, ...) emit(&(type){__VA_ARGS__}, sizeof(type))

static void announce_device(void)
{
    EMIT(CUpti_ActivityDevice5, CUPTI_ACTIVITY_KIND_DEVICE, .name = "Mock H100", .isCudaVisible = 1,
         .computeCapabilityMajor = 9, .numMultiprocessors = 5, .numThreadsPerWarp = 32,
         .maxWarpsPerMultiprocessor = 64, .maxBlocksPerMultiprocessor = 32,
         .maxRegistersPerMultiprocessor = 65536, .maxSharedMemoryPerMultiprocessor = 233472);
}

static void inject(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    if (library)
        ((int (*)(void))dlsym(library, "InitializeInjection"))();
    if (!refuses("announce_device"))
        announce_device();
}

struct call {
    CUpti_CallbackDomain domain;
    CUpti_CallbackId id;
    CUpti_CallbackData data;
};

static void report(struct call *call, CUpti_ApiCallbackSite site)
{
    call->data.callbackSite = site;
    if (domains[call->domain])
        callback(NULL, call->domain, call->id, &call->data);
}

static void leave(struct call *call)
{
    report(call, CUPTI_API_EXIT);
}

static struct call enter(struct call call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    report(&call, CUPTI_API_ENTER);
    pthread_once(&once, inject);
    return call;
}

#define CALL(variable, domain, id, name, correlation, symbol)     \
    __attribute__((cleanup(leave))) struct call variable = enter( \
        (struct call){CUPTI_CB_DOMAIN_##domain##_API,             \
                      CUPTI_##domain##_TRACE_CBID_##id,           \
                      {.functionName = name, .correlationId = correlation, .symbolName = symbol}})
#define RUNTIME_CALL(name, version, symbol) \
    uint32_t id = ++last_correlation;       \
    CALL(outer, RUNTIME, name##_##version, #name, id, symbol)
#define DRIVER_CALL(name, correlation, symbol) CALL(inner, DRIVER, name, #name, correlation, symbol)

static uint64_t schedule(unsigned stream, unsigned time)
{
    uint64_t now, start = stream_ends[stream % 64];
    cuptiGetTimestamp(&now);
    start = start > now ? start : now;
    stream_ends[stream % 64] = start + time * 1000ULL;
    return start;
}

#define SCHEDULED(stream, time) .streamId = stream, .start = start, .end = start + (time)*1000ULL

static void run_kernel(const char *kernel, uint32_t id, unsigned stream, unsigned time)
{
    has_range |= is_counting;
    for (int pass = 0; pass < (is_counting ? REPLAYS : 1); pass++) {
        uint64_t start = time ? schedule(stream, time) : 0;
        EMIT(CUpti_ActivityKernel10, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .name = kernel,
             .correlationId = id, SCHEDULED(stream, time), .gridX = 20, .gridY = 2, .gridZ = 1,
             .blockX = 256, .blockY = 1, .blockZ = 1, .registersPerThread = 64,
             .staticSharedMemory = 1000, .dynamicSharedMemory = 24);
    }
}

void mock_launch(const char *kernel, unsigned stream, unsigned time)
{
    RUNTIME_CALL(cudaLaunchKernel, v7000, kernel);
    DRIVER_CALL(cuLaunchKernel, id, kernel);
    run_kernel(kernel, id, stream, time);
}

void mock_driver_launch(const char *kernel, unsigned stream, unsigned time)
{
    uint32_t id = ++last_correlation;
    DRIVER_CALL(cuLaunchKernel_ptsz, id, kernel);
    run_kernel(kernel, id, stream, time);
}

void mock_graph_launch(const char *kernel, unsigned count, unsigned time)
{
    RUNTIME_CALL(cudaGraphLaunch, v10000, NULL);
    while (count--)
        run_kernel(kernel, id, 7, time);
}

void mock_unfinished_launch(const char *kernel)
{
    mock_launch(kernel, 7, 0);
    has_unfinished = true;
}

/* Here the driver's call has a number of its own, and the record bears that one. */
void mock_copy(char direction, size_t bytes, unsigned time)
{
    RUNTIME_CALL(cudaMemcpy, v3020, NULL);
    DRIVER_CALL(cuMemcpyHtoD_v2, id = ++last_correlation, NULL);
    uint64_t start = schedule(7, time);
    if (direction == 'p')
        EMIT(CUpti_ActivityMemcpyPtoP4, CUPTI_ACTIVITY_KIND_MEMCPY2,
             CUPTI_ACTIVITY_MEMCPY_KIND_PTOP, .bytes = bytes, .correlationId = id,
             SCHEDULED(7, time));
    else if (direction == 'h')
        EMIT(CUpti_ActivityMemcpy6, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
             CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, .bytes = bytes,
             .correlationId = id, SCHEDULED(7, time));
    else
        EMIT(CUpti_ActivityMemcpy6, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH,
             CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, CUPTI_ACTIVITY_MEMORY_KIND_PINNED, .bytes = bytes,
             .correlationId = id, SCHEDULED(7, time));
}

void mock_memset(size_t bytes)
{
    RUNTIME_CALL(cudaMemset, v3020, NULL);
    uint64_t start = schedule(7, 5);
    EMIT(CUpti_ActivityMemset4, CUPTI_ACTIVITY_KIND_MEMSET, .bytes = bytes, .correlationId = id,
         SCHEDULED(7, 5));
}

void mock_allocate(size_t bytes)
{
    RUNTIME_CALL(cudaMalloc, v3020, NULL);
    DRIVER_CALL(cuMemAlloc_v2, id, NULL);
    EMIT(CUpti_ActivityMemory4, CUPTI_ACTIVITY_KIND_MEMORY2,
         CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, id,
         .bytes = bytes);
}

void mock_release(size_t bytes)
{
    RUNTIME_CALL(cudaFree, v3020, NULL);
    EMIT(CUpti_ActivityMemory4, CUPTI_ACTIVITY_KIND_MEMORY2,
         CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, id,
         .bytes = bytes);
}

void mock_synchronise(void)
{
    RUNTIME_CALL(cudaDeviceSynchronize, v3020, NULL);
}

void mock_drop(size_t records)
{
    dropped += records;
}

#define SUCCEEDS(function, parameters, ...) \
    CUptiResult function parameters         \
    {                                       \
        __VA_ARGS__;                        \
        return CUPTI_SUCCESS;               \
    }

CUresult cuInit(unsigned flags)
{
    return refuses("cuInit") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = 1;
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = 13000;
    return CUDA_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc function, void *data)
{
    if (callback || refuses(__func__))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    callback = function;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *records, size_t size, CUpti_Activity **record)
{
    *record = (CUpti_Activity *)(*record ? (uint8_t *)*record + RECORD_ROOM : records);
    return (uint8_t *)*record < records + size ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    if (!complete)
        return CUPTI_ERROR_INVALID_OPERATION;
    pthread_mutex_lock(&mutex);
    if (flag == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED || !has_unfinished)
        deliver(NULL);
    pthread_mutex_unlock(&mutex);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *timestamp = now.tv_sec * 1000000000ULL + now.tv_nsec;
    return CUPTI_SUCCESS;
}

SUCCEEDS(cuptiEnableDomain,
         (uint32_t on, CUpti_SubscriberHandle handle, CUpti_CallbackDomain domain),
         domains[domain] = on)
SUCCEEDS(cuptiUnsubscribe, (CUpti_SubscriberHandle handle), callback = NULL,
         memset(domains, 0, sizeof domains))
SUCCEEDS(cuptiActivityDisable, (CUpti_ActivityKind kind), kinds[kind] = false)
SUCCEEDS(cuptiActivityEnableAndDump, (CUpti_ActivityKind kind), announce_device())
SUCCEEDS(cuptiActivityEnable, (CUpti_ActivityKind kind), kinds[kind] = true)
SUCCEEDS(cuptiActivityRegisterCallbacks,
         (CUpti_BuffersCallbackRequestFunc first, CUpti_BuffersCallbackCompleteFunc second),
         request = first, complete = second)
SUCCEEDS(cuptiActivityGetNumDroppedRecords, (CUcontext context, uint32_t stream, size_t *count),
         *count = atomic_exchange(&dropped, 0))
SUCCEEDS(cuptiGetResultString, (CUptiResult result, const char **name), *name = "MOCK_ERROR")
SUCCEEDS(cuptiGetDeviceId, (CUcontext context, uint32_t *device), *device = 0)

#ifndef WITHOUT_RANGE_PROFILER
/* A step of the range profiler, which checks that what it `needs` was passed along. */
#define STEP(function, type, needs, ...)                                                 \
    CUptiResult function(CUpti_##type##_Params *p)                                       \
    {                                                                                    \
        if (p->structSize != CUpti_##type##_Params_STRUCT_SIZE || !(needs))              \
            return CUPTI_ERROR_INVALID_PARAMETER;                                        \
        __VA_ARGS__;                                                                     \
        return refuses(#function) ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES : CUPTI_SUCCESS; \
    }

static size_t added_metrics;

static bool has_metrics(const char *const *names, size_t count)
{
    while (count--)
        if (strstr(names[count], "gmma"))
            return false;
    return true;
}

/* A stencil in double precision, which takes 80% of a bandwidth of 2 TB/s. The first match counts.
 */
static double value_of(const char *metric)
{
    static const struct {
        const char *part;
        double value;
    } values[] = {{"sm__warps_active", 45},
                  {"sm__throughput", 12.5},
                  {"memory_throughput", 80},
                  {"time_duration", 1e5},
                  {"sm__cycles", 1e9},
                  {"dfma_pred_on.sum.peak", 4000},
                  {"fma_pred_on.sum.peak", 8000},
                  {"op_dadd", 4e7},
                  {"op_dfma", 2e7},
                  {"per_inst_executed", 32},
                  {"l1tex__t_sectors", 2e7},
                  {"l1tex__t_sector_hit", 60},
                  {"l1tex__throughput", 30},
                  {"lts__t_sectors", 8e6},
                  {"lts__t_sector_hit", 37.5},
                  {"lts__throughput", 50},
                  {"dram__bytes.sum.peak", 1000},
                  {"dram__bytes", 1.6e8},
                  {"dram_throughput", 80},
                  {"dram__cycles", 2e9},
                  {"warp_latency", 40},
                  {"long_scoreboard", 30},
                  {"stalled_wait", 4},
                  {"stalled_barrier", 1}};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        if (strstr(metric, values[i].part))
            return values[i].value;
    return 0;
}

STEP(cuptiProfilerInitialize, Profiler_Initialize, true, )
STEP(cuptiDeviceGetChipName, Device_GetChipName, true, p->pChipName = "GH100")
STEP(cuptiProfilerGetCounterAvailability, Profiler_GetCounterAvailability, true,
     p->counterAvailabilityImageSize = 10)
STEP(cuptiProfilerHostInitialize, Profiler_Host_Initialize,
     p->pChipName && p->pCounterAvailabilityImage, p->pHostObject = (void *)&mutex)
STEP(cuptiProfilerHostDeinitialize, Profiler_Host_Deinitialize, p->pHostObject, )
STEP(cuptiProfilerHostConfigAddMetrics, Profiler_Host_ConfigAddMetrics,
     p->pHostObject &&has_metrics(p->ppMetricNames, p->numMetrics), added_metrics = p->numMetrics)
STEP(cuptiProfilerHostGetMetricProperties, Profiler_Host_GetMetricProperties,
     p->pHostObject &&has_metrics(&p->pMetricName, 1), )
STEP(cuptiProfilerHostGetConfigImageSize, Profiler_Host_GetConfigImageSize, p->pHostObject,
     p->configImageSize = 20)
STEP(cuptiProfilerHostGetConfigImage, Profiler_Host_GetConfigImage, p->configImageSize == 20,
     memset(p->pConfigImage, 1, 20))
STEP(cuptiRangeProfilerEnable, RangeProfiler_Enable, true, p->pRangeProfilerObject = (void *)&mutex)
STEP(cuptiRangeProfilerDisable, RangeProfiler_Disable, p->pRangeProfilerObject, has_range = false)
STEP(cuptiRangeProfilerGetCounterDataSize, RangeProfiler_GetCounterDataSize,
     p->numMetrics == added_metrics, p->counterDataSize = 30)
STEP(cuptiRangeProfilerCounterDataImageInitialize, RangeProfiler_CounterDataImage_Initialize,
     p->counterDataSize == 30, memset(p->pCounterData, 2, 30))
STEP(cuptiRangeProfilerSetConfig, RangeProfiler_SetConfig,
     *p->pConfig == 1 && *p->pCounterDataImage == 2 && p->replayMode == CUPTI_KernelReplay, )
STEP(cuptiRangeProfilerStart, RangeProfiler_Start, !is_counting, is_counting = true)
STEP(cuptiRangeProfilerStop, RangeProfiler_Stop, is_counting, is_counting = false)
STEP(cuptiRangeProfilerDecodeData, RangeProfiler_DecodeData, !is_counting, )
STEP(cuptiRangeProfilerGetCounterDataInfo, RangeProfiler_GetCounterDataInfo, p->pCounterDataImage,
     p->numTotalRanges = has_range)
STEP(cuptiProfilerHostEvaluateToGpuValues, Profiler_Host_EvaluateToGpuValues, has_range,
     for (size_t i = 0; i < p->numMetrics; i++) p->pMetricValues[i] = value_of(p->ppMetricNames[i]))
#endif
