/* A command has device times only if its queue was made for profiling, and they are read from its
   event. So every queue is made so, and prof holds events for a while. The program sees neither. */
#include <string.h>

#include "runtime/opencl/pending.h"

/* If the library refuses, the program's own request decides the outcome. */
static cl_command_queue create(cl_context context, cl_device_id device,
                               cl_command_queue_properties properties, cl_int *error)
{
    cl_command_queue handle =
        real.clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE, error)
            ?: real.clCreateCommandQueue(context, device, properties, error);
    struct opencl_queue *queue = opencl_new_queue(handle);
    if (queue)
        queue->hides_times = queue->is_timed && !(properties & CL_QUEUE_PROFILING_ENABLE);
    return handle;
}

static cl_command_queue create_with_list(cl_context context, cl_device_id device,
                                         const cl_queue_properties *given, cl_int *error)
{
    size_t count = 0, flags = SIZE_MAX; /* where the flags are */
    for (; given && given[count]; count += 2)
        flags = given[count] == CL_QUEUE_PROPERTIES ? count + 1 : flags;
    cl_command_queue handle = NULL;
    if (count < MOST_PROPERTIES &&
        (flags == SIZE_MAX || !(given[flags] & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)))) {
        cl_queue_properties list[MOST_PROPERTIES + 2] = {0};
        for (size_t i = 0; i < count; i++)
            list[i] = given[i];
        if (flags == SIZE_MAX)
            list[count] = CL_QUEUE_PROPERTIES;
        list[flags == SIZE_MAX ? count + 1 : flags] |= CL_QUEUE_PROFILING_ENABLE;
        handle = real.clCreateCommandQueueWithProperties(context, device, list, error);
    }
    bool is_changed = handle;
    handle = handle ?: real.clCreateCommandQueueWithProperties(context, device, given, error);
    struct opencl_queue *queue = opencl_new_queue(handle);
    if (queue && is_changed) {
        queue->hides_times = queue->has_list = true;
        queue->property_count = given ? count + 1 : 0;
        for (size_t i = 0; i < count; i++)
            queue->properties[i] = given[i];
    }
    return handle;
}

static cl_int ask_queue(cl_command_queue handle, cl_command_queue_info what, size_t room,
                        void *answer, size_t *size)
{
    if (what == CL_QUEUE_REFERENCE_COUNT)
        opencl_sweep();
    const struct opencl_queue *queue = opencl_queue(handle);
    if (queue && queue->has_list && what == CL_QUEUE_PROPERTIES_ARRAY &&
        real.clGetCommandQueueInfo(handle, what, 0, NULL, &(size_t){0}) == CL_SUCCESS)
        return opencl_answer(queue->properties, queue->property_count * sizeof *queue->properties,
                             room, answer, size);
    cl_int status = real.clGetCommandQueueInfo(handle, what, room, answer, size);
    if (status == CL_SUCCESS && answer && queue && queue->hides_times &&
        what == CL_QUEUE_PROPERTIES)
        *(cl_command_queue_properties *)answer &= ~(cl_ulong)CL_QUEUE_PROFILING_ENABLE;
    return status;
}

static cl_int ask_times(cl_event event, cl_profiling_info what, size_t room, void *answer,
                        size_t *size)
{
    const struct opencl_queue *queue =
        opencl_queue(QUERY(cl_command_queue, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE));
    return queue && queue->hides_times
               ? CL_PROFILING_INFO_NOT_AVAILABLE
               : real.clGetEventProfilingInfo(event, what, room, answer, size);
}

static cl_int ask_event(cl_event event, cl_event_info what, size_t room, void *answer, size_t *size)
{
    if (what != CL_EVENT_REFERENCE_COUNT || !answer)
        return real.clGetEventInfo(event, what, room, answer, size);
    opencl_sweep();
    cl_int status = real.clGetEventInfo(event, what, room, answer, size);
    if (status == CL_SUCCESS)
        *(cl_uint *)answer -= opencl_holds(event);
    return status;
}

/* An event keeps its queue and its context alive, so prof lets go before these. */
static cl_int ask_context(cl_context context, cl_context_info what, size_t room, void *answer,
                          size_t *size)
{
    if (what == CL_CONTEXT_REFERENCE_COUNT)
        opencl_sweep();
    return real.clGetContextInfo(context, what, room, answer, size);
}

static cl_int release_queue(cl_command_queue queue)
{
    opencl_sweep();
    return real.clReleaseCommandQueue(queue);
}

static cl_int release_context(cl_context context)
{
    opencl_sweep();
    return real.clReleaseContext(context);
}

void opencl_list_queue_calls(cl_icd_dispatch *table)
{
    table->clCreateCommandQueue = create;
    table->clCreateCommandQueueWithProperties = create_with_list;
    table->clGetCommandQueueInfo = ask_queue;
    table->clGetEventProfilingInfo = ask_times;
    table->clGetEventInfo = ask_event;
    table->clGetContextInfo = ask_context;
    table->clReleaseCommandQueue = release_queue;
    table->clReleaseContext = release_context;
}
