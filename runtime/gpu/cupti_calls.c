/* The driver's way in, and CUDA's calls as regions of the host's tree. Only the outermost call is a
   region: what the CUDA runtime then asks of the driver is part of it. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/core/measure.h"
#include "runtime/core/pause.h"
#include "runtime/core/process.h"
#include "runtime/gpu/collector.h"
#include "runtime/gpu/cupti_adapter.h"
#include "runtime/gpu/cupti_advice.h"
#include "runtime/gpu/entries.h"
#include "runtime/record/settings.h"
#include "runtime/system/clock.h"
#include "runtime/system/text.h"

enum {
    MOST_FUNCTIONS = 4096, /* in each of the two interfaces */
    LONGEST_FUNCTION_NAME = 128,
    FLUSH_NANOSECONDS = 1000000000
};

struct function {
    struct prof_region *_Atomic region; /* set last */
    bool asks_for_work, launches_kernel, waits, resets;
};

static struct function functions[2][MOST_FUNCTIONS];
static pid_t measured_process;
static CUpti_SubscriberHandle subscriber;

/* The outermost call that the thread is in. */
static GPU_THREAD_LOCAL struct {
    const struct function *function, *replayed_in;
    prof_frame frame;
    const struct gpu_origin *origin;
    uint32_t noted;
} call;

bool cupti_succeeded(failure_note *note, const char *function, CUptiResult result)
{
    if (result == CUPTI_SUCCESS)
        return true;
    const char *name = "an unknown error";
    char cause[400];
    CUPTI(cuptiGetResultString)(result, &name);
    note(profrt_format(cause, sizeof cause, "%s gave %s%s", function, name, cupti_advice(result)));
    return false;
}

/* cuMemcpyHtoD_v2_ptds is cuMemcpyHtoD in the source. */
static void describe(struct function *function, const char *symbol)
{
    char name[LONGEST_FUNCTION_NAME];
    size_t prefix = strspn(symbol, "_");
    profrt_format(name, sizeof name, "%.*s", (int)(prefix + strcspn(symbol + prefix, "_")), symbol);
    function->launches_kernel = strstr(name, "cuLaunch") && strstr(name, "Kernel");
    function->asks_for_work = strstr(name, "Launch") || strstr(name, "Memcpy") ||
                              strstr(name, "Memset") || strcasestr(name, "alloc") ||
                              strstr(name, "MemCreate") || strstr(name, "ArrayCreate");
    function->waits =
        strstr(name, "Synchronize") || (strstr(name, "Memcpy") && !strstr(name, "Async"));
    function->resets = !strcmp(name, "cudaDeviceReset");
    function->region = profrt_named_region(KIND_GPU_API, name);
}

/* Keeps snapshots up to date. After a wait the records are complete, so CUPTI will part with them.
 */
static void flush_if_due(void)
{
    static _Atomic int64_t due;
    int64_t now = profrt_nanoseconds(CLOCK_MONOTONIC_COARSE), was_due = due;
    if (now >= was_due && atomic_compare_exchange_strong(&due, &was_due, now + FLUSH_NANOSECONDS))
        cupti_activity_flush(false);
}

static void enter(const struct function *function, const CUpti_CallbackData *data)
{
    if (!call.function) {
        call.function = function;
        call.origin = NULL;
        /* What a CUDA-aware MPI asks of CUDA is part of the MPI call. */
        const struct prof_region *caller = profrt_current_node()->region;
        call.frame = profrt_enter(caller && caller->kind == KIND_MPI ? NULL : function->region);
    }
    if (function->resets)
        cupti_activity_flush(false);
    if (!function->asks_for_work)
        return;
    /* A record may bear the number of the runtime's call or that of the driver's. */
    if (!call.origin || call.noted != data->correlationId) {
        if (!call.origin)
            call.origin = gpu_origin_here();
        gpu_note_launch(call.noted = data->correlationId, call.origin);
    }
    if (function->launches_kernel && *profrt_settings.gpu_metrics && data->symbolName &&
        !call.replayed_in && !profrt_pauses.active &&
        cupti_metrics_begin(data->context, data->symbolName)) {
        call.replayed_in = function;
        gpu_note_launch(data->correlationId, &gpu_ignored_origin);
    }
}

/* A replayed launch counts once, and has no time that means anything. */
static void end_replay(const CUpti_CallbackData *data)
{
    call.replayed_in = NULL;
    struct gpu_record record = {GPU_KERNEL, data->symbolName, .stream = GPU_OTHER_STREAMS};
    if (!cupti_metrics_end(data->symbolName)) {
        gpu_note_launch(data->correlationId, call.origin);
        return;
    }
    CUPTI(cuptiGetDeviceId)(data->context, &record.device);
    gpu_add_one(&record, call.origin);
}

/* The call in which the driver loaded us has an exit but no entry. */
static void leave(const struct function *function, const CUpti_CallbackData *data)
{
    if (function == call.replayed_in)
        end_replay(data);
    if (function != call.function)
        return;
    if (function->waits)
        flush_if_due();
    profrt_exit(call.frame);
    call.function = NULL;
}

static void CUPTIAPI on_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             const void *details)
{
    (void)unused;
    bool is_driver = domain == CUPTI_CB_DOMAIN_DRIVER_API;
    if ((!is_driver && domain != CUPTI_CB_DOMAIN_RUNTIME_API) || id >= MOST_FUNCTIONS ||
        profrt_busy || profrt_process.id != measured_process)
        return;
    const CUpti_CallbackData *data = details;
    struct function *function = &functions[is_driver][id];
    int error = errno;
    if (UNLIKELY(!function->region))
        describe(function, data->functionName ? data->functionName : "(CUDA)");
    if (data->callbackSite == CUPTI_API_ENTER)
        enter(function, data);
    else
        leave(function, data);
    errno = error;
}

static void collect(bool is_final)
{
    if (gpu_records_cuda)
        cupti_activity_flush(is_final);
}

/* An exit handler, since by the time of the destructors the driver may have shut down. */
static void flush_at_exit(void)
{
    if (profrt_process.id == measured_process && atomic_exchange(&gpu_records_cuda, false))
        cupti_activity_flush(true);
}

void cupti_stop(void)
{
    if (profrt_process.id != measured_process || !atomic_exchange(&gpu_records_cuda, false))
        return;
    profrt_busy++;
    CUPTI(cuptiUnsubscribe)(subscriber);
    cupti_activity_stop();
    cupti_activity_flush(true);
    gpu_note_failure("the program began to use CUPTI itself, so its later GPU work is missing");
    profrt_busy--;
}

static void start_recording(void)
{
    const char *cause = cupti_load();
    if (cause || cupti_is_taken()) {
        gpu_note_failure(cause ?: "the program uses CUPTI itself, and keeps it");
        return;
    }
    if (!SUCCEEDS(gpu_note_failure, cuptiSubscribe, &subscriber, on_call, NULL))
        return;
    SUCCEEDS(gpu_note_failure, cuptiEnableDomain, 1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
    SUCCEEDS(gpu_note_failure, cuptiEnableDomain, 1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
    cupti_activity_start();
    gpu_records_cuda = true;
    cupti_yield_when_asked();
    gpu_add_collector(collect);
    atexit(flush_at_exit);
}

/* The driver calls this from cuInit. It always reports success, so that CUDA starts regardless. */
__attribute__((visibility("default"))) int InitializeInjection(void);
int InitializeInjection(void)
{
    static atomic_flag started = ATOMIC_FLAG_INIT;
    if (!profrt_start() || !profrt_settings.gpu || atomic_flag_test_and_set(&started))
        return 1;
    gpu_records_start();
    measured_process = profrt_process.id;
    profrt_busy++;
    start_recording();
    profrt_busy--;
    return 1;
}
