/* libgomp tells no tool of its `target` constructs, so this stands before its entries. What it
   copies stays unseen, and on the host it copies nothing. It is part of gpu.so. */
#include <dlfcn.h>

#include "runtime/gpu/records.h"
#include "runtime/interpose/rebind.h"
#include "runtime/openmp/target_constructs.h"

enum {
    DEVICE_DEFAULT = -1, /* a lower number is the host, after an `if` clause */
    FLAG_NOWAIT = 1,
    FLAG_EXIT_DATA = 2
};

static int (*count_devices)(void), (*default_device)(void);

/* Describes the device that a construct's clause leads to. Returns whether that is the host. */
static bool find_device(int number, uint32_t *id)
{
    number = number == DEVICE_DEFAULT ? default_device() : number;
    bool is_host = number < 0 || number >= count_devices();
    *id = gpu_device_id(INTERFACE_OPENMP, is_host ? GPU_ANY_NUMBER : (uint32_t)number);
    profrt_offload.describe(*id, is_host ? "the host, for OpenMP" : "OpenMP device",
                            is_host ? OFFLOAD_TO_HOST : OFFLOAD_TO_CUDA);
    return is_host;
}

#define CLAUSES size_t count, void **addresses, size_t *sizes, unsigned short *kinds
#define CLAUSE_ARGUMENTS count, addresses, sizes, kinds

static void (*real_GOMP_target_ext)(int, void *, CLAUSES, unsigned, void **, void **);

/* The body's first instruction has the directive's line. */
static void hook_GOMP_target_ext(int device, void *body, CLAUSES, unsigned flags,
                                 void **dependences, void **arguments)
{
    struct offload_work kernel = {OFFLOAD_KERNEL, .is_deferred = flags & FLAG_NOWAIT};
    profrt_offload.enter(
        &target_constructs[find_device(device, &kernel.device) ? TARGET_ON_HOST : TARGET_KERNEL],
        (struct offload_place){.address = body});
    profrt_offload.begin_work(&kernel, NULL);
    real_GOMP_target_ext(device, body, CLAUSE_ARGUMENTS, flags, dependences, arguments);
    profrt_offload.end_work(&kernel);
    profrt_offload.leave();
}

#define CALLER ((struct offload_place){.address = (char *)__builtin_return_address(0) - 1})
#define HOOK(name, kind, place, parameters, arguments)         \
    static void(*real_##name) parameters;                      \
    static void hook_##name parameters                         \
    {                                                          \
        gpu_records_start();                                   \
        profrt_offload.enter(&target_constructs[kind], place); \
        real_##name arguments;                                 \
        profrt_offload.leave();                                \
    }
#define DIRECTIVE_HOOK(name, kind)                                                      \
    HOOK(name, kind, CALLER, (int device, CLAUSES, unsigned flags, void **dependences), \
         (device, CLAUSE_ARGUMENTS, flags, dependences))

HOOK(GOMP_target_data_ext, TARGET_ENTER_DATA, offload_data_starts(CALLER), (int device, CLAUSES),
     (device, CLAUSE_ARGUMENTS))
HOOK(GOMP_target_end_data, TARGET_EXIT_DATA, offload_data_ends(CALLER), (void), ())
DIRECTIVE_HOOK(GOMP_target_update_ext, TARGET_UPDATE)
DIRECTIVE_HOOK(GOMP_target_enter_exit_data,
               (flags & FLAG_EXIT_DATA) ? TARGET_EXIT_DATA : TARGET_ENTER_DATA)

void profrt_hook_gomp_target(void)
{
    static struct rebinding list[] = {
        REBINDING(GOMP_target_ext, 0), REBINDING(GOMP_target_data_ext, 0),
        REBINDING(GOMP_target_end_data, 0), REBINDING(GOMP_target_update_ext, 0),
        REBINDING(GOMP_target_enter_exit_data, 0)};
    count_devices = (int (*)(void))dlsym(RTLD_DEFAULT, "omp_get_num_devices");
    default_device = (int (*)(void))dlsym(RTLD_DEFAULT, "omp_get_default_device");
    dlerror();
    if (count_devices && default_device)
        profrt_rebind(list, sizeof list / sizeof *list);
}
