/* OpenCL's calls as regions of the host's tree. A library that the program is linked with is
   rebound. One that is opened later loads this as a layer, and is handed the same hooks. */
#include <string.h>

#include "runtime/core/measure.h"
#include "runtime/core/process.h"
#include "runtime/gpu/entries.h"
#include "runtime/gpu/records.h"
#include "runtime/interpose/rebind.h"
#include "runtime/opencl/library.h"
#include "runtime/record/settings.h"

static cl_icd_dispatch stand_ins;
static atomic_flag is_attached = ATOMIC_FLAG_INIT;

/* MPI looks for devices as it starts, and that is part of its call. */
static prof_frame enter(struct prof_region *_Atomic *region, const char *name)
{
    const struct prof_region *caller = profrt_current_node()->region;
    if (caller && caller->kind == KIND_MPI)
        return profrt_enter(NULL);
    if (UNLIKELY(!*region)) {
        gpu_records_start();
        *region = profrt_named_region(KIND_GPU_API, name);
    }
    return profrt_enter(*region);
}

static void leave(const prof_frame *frame)
{
    profrt_exit(*frame);
}

#define CALL(type, name, parameters, arguments)                                               \
    static type hook_##name parameters                                                        \
    {                                                                                         \
        static struct prof_region *_Atomic own_region;                                        \
        __attribute__((cleanup(leave), unused)) prof_frame frame = enter(&own_region, #name); \
        return (stand_ins.name ?: real.name)arguments;                                        \
    }
#include "opencl_calls.h"
#undef CALL

/* True only once. */
static bool attach(void)
{
    if (atomic_flag_test_and_set(&is_attached))
        return false;
    opencl_list_queue_calls(&stand_ins);
    opencl_list_commands(&stand_ins);
    opencl_list_memory_calls(&stand_ins);
    return true;
}

void profrt_hook_opencl(void)
{
    static struct rebinding list[] = {
#define CALL(type, name, ...) {#name, hook_##name, &real.name, 0, false, false},
#include "opencl_calls.h"
#undef CALL
    };
    if (attach())
        profrt_rebind(list, sizeof list / sizeof *list);
}

GPU_ENTRY cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                void *param_value, size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    return param_name == CL_LAYER_API_VERSION
               ? opencl_answer(&version, sizeof version, param_value_size, param_value,
                               param_value_size_ret)
               : CL_INVALID_VALUE;
}

/* The loader passes on the calls whose entries are NULL. */
GPU_ENTRY cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                             cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch hooks;
    static const cl_icd_dispatch no_hooks;
    const cl_uint known = sizeof hooks / sizeof(void *);
    *num_entries_ret = num_entries < known ? num_entries : known;
    *layer_dispatch_ret = &no_hooks;
    if (!profrt_start() || !profrt_settings.gpu || !attach())
        return CL_SUCCESS;
    memcpy(&real, target_dispatch, *num_entries_ret * sizeof(void *));
#define CALL(type, name, ...) hooks.name = real.name ? hook_##name : NULL;
#include "opencl_calls.h"
#undef CALL
    *layer_dispatch_ret = &hooks;
    return CL_SUCCESS;
}
