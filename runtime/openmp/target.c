/* Passes OMPT's events of devices on to gpu.so, which is loaded when the first device starts. */
#include "runtime/openmp/target.h"

#include <pthread.h>
#include <string.h>

#include "runtime/openmp/target_constructs.h"
#include "runtime/record/settings.h"
#include "runtime/record/warning.h"
#include "runtime/system/loader.h"
#include "runtime/system/lock.h"
#include "runtime/system/text.h"

enum {
    ON_DEVICE_INITIALIZE = 12,
    ON_TARGET = 33,
    ON_DATA_OPERATION = 34,
    ON_SUBMIT = 35,
    SCOPE_END = 2,

    DATA_ALLOCATE = 1,
    DATA_TO_DEVICE = 2,
    DATA_FROM_DEVICE = 3,
    DATA_DELETE = 4,
    DATA_KIND_MASK = 15, /* less the bit for asynchronous ones */

    MOST_DEVICES = 256
};

static const struct offload_calls *offload;
static bool is_device[MOST_DEVICES]; /* the host has a number too */

/* The device of the construct that the thread is in, plus 1; else 0. */
static __thread int current_device;

static void load(void)
{
    const char *cause;
    profrt_begin_work();
    if (!(offload = profrt_load_symbol("gpu", "profrt_offload", &cause)))
        profrt_warn_once_per_job("OpenMP's target constructs are left out: %s", cause);
    profrt_end_work();
}

static uint32_t id_of(int device)
{
    return gpu_device_id(INTERFACE_OPENMP, (uint32_t)device);
}

/* LLVM's type is the architecture: sm_90, gfx942, or generic-64bit for the host. */
static void on_device(int number, const char *type, void *device, void *lookup, const char *text)
{
    (void)device, (void)lookup, (void)text;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!offload || (unsigned)number >= MOST_DEVICES)
        return;
    char name[128];
    type = type ?: "unknown";
    bool is_host = strstr(type, "generic"), is_cuda = strstr(type, "sm_") || strstr(type, "NVIDIA");
    offload->describe(id_of(number),
                      is_host ? "the host, for OpenMP"
                              : profrt_format(name, sizeof name, "OpenMP device (%s)", type),
                      is_host   ? OFFLOAD_TO_HOST
                      : is_cuda ? OFFLOAD_TO_CUDA
                                : OFFLOAD_TO_OTHER);
    is_device[number] = true;
}

static struct offload_place place_of(const char *return_address)
{
    return (struct offload_place){.address = return_address ? return_address - 1 : NULL};
}

static void on_target(int kind, int scope, int device, union ompt_data *task,
                      union ompt_data *target_task, union ompt_data *target, const void *code)
{
    (void)task, (void)target_task, (void)target;
    const struct offload_construct *construct = &target_constructs[kind & TARGET_KIND_MASK];
    if (!offload || !construct->label)
        return;
    current_device = scope == SCOPE_BEGIN ? device + 1 : 0;
    if (scope == SCOPE_BEGIN)
        offload->enter(construct, place_of(code));
    else
        offload->leave();
}

static void report(int scope, const struct offload_work *work)
{
    if (scope != SCOPE_END)
        offload->begin_work(work, NULL);
    if (scope != SCOPE_BEGIN)
        offload->end_work(work);
}

static void on_submit(int scope, union ompt_data *target, uint64_t *operation, unsigned teams)
{
    (void)target, (void)operation;
    if (offload && current_device)
        report(scope, &(struct offload_work){OFFLOAD_KERNEL, id_of(current_device - 1),
                                             .teams = (int)teams > 0 ? teams : 0});
}

static bool is_known(int device)
{
    return (unsigned)device < MOST_DEVICES && is_device[device];
}

static void on_data(int scope, union ompt_data *target_task, union ompt_data *target,
                    uint64_t *operation, int kind, void *from, int from_device, void *to,
                    int to_device, size_t bytes, const void *code)
{
    (void)target_task, (void)target, (void)operation, (void)code;
    static const struct offload_construct routines[] = {
        [DATA_ALLOCATE] = {.label = "omp_target_alloc"},
        [DATA_TO_DEVICE] = {.label = "omp_target_memcpy"},
        [DATA_FROM_DEVICE] = {.label = "omp_target_memcpy"},
        [DATA_DELETE] = {.label = "omp_target_free"}};
    kind &= DATA_KIND_MASK;
    if (!offload || kind < DATA_ALLOCATE || kind > DATA_DELETE)
        return;
    struct offload_work work = {OFFLOAD_UPLOAD, id_of(to_device), from, .bytes = bytes};
    if (kind == DATA_ALLOCATE)
        work = (struct offload_work){OFFLOAD_ALLOCATION, id_of(to_device), to, .bytes = bytes};
    else if (kind == DATA_DELETE)
        work = (struct offload_work){OFFLOAD_RELEASE, id_of(from_device), .address = from};
    else if (is_known(from_device) && is_known(to_device))
        work.type = OFFLOAD_COPY_BETWEEN_DEVICES;
    else if (kind == DATA_FROM_DEVICE)
        work = (struct offload_work){OFFLOAD_DOWNLOAD, id_of(from_device), to, .bytes = bytes};
    if (!current_device && scope != SCOPE_END)
        offload->enter(&routines[kind], place_of(NULL));
    report(scope, &work);
    if (!current_device && scope != SCOPE_BEGIN)
        offload->leave();
}

void profomp_follow_targets(ompt_set_callback *set)
{
    if (!profrt_settings.gpu)
        return;
    set(ON_DEVICE_INITIALIZE, (ompt_function *)on_device);
    set(ON_TARGET, (ompt_function *)on_target);
    set(ON_DATA_OPERATION, (ompt_function *)on_data);
    set(ON_SUBMIT, (ompt_function *)on_submit);
}
