/* Buffers, images and shared virtual memory. Each belongs to a context, and is counted on that
   context's first device. */
#include "runtime/gpu/sizes.h"
#include "runtime/opencl/pending.h"

enum {
    MOST_DEVICES = 128, /* in a context */
    SIZE_BITS = 48
};

static struct prof_map shared_blocks;

/* A block's size and its device, in one word; 0 if it was not recorded. */
static uint64_t add_allocation(cl_context context, const char *name, uint64_t size)
{
    cl_device_id handles[MOST_DEVICES] = {NULL};
    real.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof handles, handles, NULL);
    const struct opencl_device *device = opencl_device(handles[0]);
    if (!device || size >> SIZE_BITS)
        return 0;
    gpu_add_one(&(struct gpu_record){GPU_ALLOCATION, name, .device = device->id, .bytes = size},
                gpu_origin_here());
    return (uint64_t)(uint16_t)device->id << SIZE_BITS | size;
}

static void add_release(uint64_t block)
{
    if (block)
        gpu_add_one_release(gpu_device_id(INTERFACE_OPENCL, (uint32_t)(block >> SIZE_BITS)),
                            block & ((1ULL << SIZE_BITS) - 1));
}

static void on_destruction(cl_mem object, void *block)
{
    (void)object;
    add_release((uintptr_t)block);
}

/* An image may be a view of a buffer, and then takes no memory. */
static cl_mem followed(cl_context context, cl_mem_flags flags, cl_mem object)
{
    if (!object || QUERY(cl_mem, clGetMemObjectInfo, object, CL_MEM_ASSOCIATED_MEMOBJECT))
        return object;
    uint64_t block =
        add_allocation(context,
                       flags & CL_MEM_COPY_HOST_PTR ? GPU_DEVICE_MEMORY ", filled from the host"
                                                    : GPU_DEVICE_MEMORY,
                       QUERY(size_t, clGetMemObjectInfo, object, CL_MEM_SIZE));
    if (real.clSetMemObjectDestructorCallback)
        real.clSetMemObjectDestructorCallback(object, on_destruction, (void *)(uintptr_t)block);
    return object;
}

/* The events that prof holds may be keeping memory that the program has released. */
#define CREATED(function, ...) \
    (opencl_sweep(), followed(context, flags, real.function(__VA_ARGS__)))

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *error)
{
    return CREATED(clCreateBuffer, context, flags, size, host, error);
}

static cl_mem create_buffer_with_list(cl_context context, const cl_mem_properties *list,
                                      cl_mem_flags flags, size_t size, void *host, cl_int *error)
{
    return CREATED(clCreateBufferWithProperties, context, list, flags, size, host, error);
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host, cl_int *error)
{
    return CREATED(clCreateImage, context, flags, format, shape, host, error);
}

static cl_mem create_image_with_list(cl_context context, const cl_mem_properties *list,
                                     cl_mem_flags flags, const cl_image_format *format,
                                     const cl_image_desc *shape, void *host, cl_int *error)
{
    return CREATED(clCreateImageWithProperties, context, list, flags, format, shape, host, error);
}

static cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t row, void *host, cl_int *error)
{
    return CREATED(clCreateImage2D, context, flags, format, width, height, row, host, error);
}

static cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t depth, size_t row, size_t slice,
                              void *host, cl_int *error)
{
    return CREATED(clCreateImage3D, context, flags, format, width, height, depth, row, slice, host,
                   error);
}

static void *allocate_shared(cl_context context, cl_svm_mem_flags flags, size_t size,
                             cl_uint alignment)
{
    void *block = real.clSVMAlloc(context, flags, size, alignment);
    if (block)
        gpu_keep_size(&shared_blocks, block,
                      add_allocation(context, "Shared virtual memory", size));
    return block;
}

static void free_shared(cl_context context, void *block)
{
    add_release(gpu_kept_size(&shared_blocks, block));
    real.clSVMFree(context, block);
}

/* A routine of the program's frees the blocks itself, by clSVMFree. */
static cl_int free_shared_later(cl_command_queue queue, cl_uint count, void **blocks,
                                void (*routine)(cl_command_queue, cl_uint, void **, void *),
                                void *data, cl_uint wait_count, const cl_event *waits,
                                cl_event *event)
{
    cl_int status =
        real.clEnqueueSVMFree(queue, count, blocks, routine, data, wait_count, waits, event);
    for (cl_uint i = 0; status == CL_SUCCESS && !routine && i < count; i++)
        add_release(gpu_kept_size(&shared_blocks, blocks[i]));
    return status;
}

void opencl_list_memory_calls(cl_icd_dispatch *table)
{
    table->clCreateBuffer = create_buffer;
    table->clCreateBufferWithProperties = create_buffer_with_list;
    table->clCreateImage = create_image;
    table->clCreateImageWithProperties = create_image_with_list;
    table->clCreateImage2D = create_image_2d;
    table->clCreateImage3D = create_image_3d;
    table->clSVMAlloc = allocate_shared;
    table->clSVMFree = free_shared;
    table->clEnqueueSVMFree = free_shared_later;
}
