#include "runtime/opencl/devices.h"

#include "runtime/gpu/records.h"

static struct prof_map devices, queues;

struct opencl_device *opencl_device(cl_device_id handle)
{
    static atomic_uint count;
    uint64_t key = site_finish_key((uintptr_t)handle);
    struct opencl_device *device = profrt_map_find(&devices, key);
    if (device || !handle)
        return device;
    char name[1024] = "";
    real.clGetDeviceInfo(handle, CL_DEVICE_NAME, sizeof name, name, NULL);
    const uint64_t limits[GPU_LIMIT_COUNT] = {
        [LIMIT_MEMORY] = QUERY(cl_ulong, clGetDeviceInfo, handle, CL_DEVICE_GLOBAL_MEM_SIZE),
        [LIMIT_MULTIPROCESSORS] =
            QUERY(cl_uint, clGetDeviceInfo, handle, CL_DEVICE_MAX_COMPUTE_UNITS)};
    gpu_batch_begin(0);
    if (!(device = profrt_map_find(&devices, key)) && (device = profrt_allocate(sizeof *device))) {
        device->id = gpu_device_id(INTERFACE_OPENCL, count++);
        gpu_describe_device(device->id, name, limits);
        profrt_map_keep(&devices, key, device);
    }
    gpu_batch_end();
    return device;
}

struct opencl_queue *opencl_new_queue(cl_command_queue handle)
{
    static atomic_uint count;
    if (!handle)
        return NULL;
    struct opencl_device *device =
        opencl_device(QUERY(cl_device_id, clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE));
    cl_command_queue_properties properties =
        QUERY(cl_command_queue_properties, clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES);
    struct opencl_queue *queue =
        device ? profrt_map_obtain(&queues, site_finish_key((uintptr_t)handle), sizeof *queue)
               : NULL;
    if (queue)
        *queue = (struct opencl_queue){.device = device,
                                       .number = count++,
                                       .is_in_order =
                                           !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
                                       .is_timed = properties & CL_QUEUE_PROFILING_ENABLE};
    return queue;
}

/* A queue may have been made by an extension, or before the hooks were in place. */
struct opencl_queue *opencl_queue(cl_command_queue handle)
{
    return profrt_map_find(&queues, site_finish_key((uintptr_t)handle)) ?: opencl_new_queue(handle);
}
