/* The commands that are work for a device: kernels, copies and fills. */
#include <stdlib.h>

#include "runtime/gpu/sizes.h"
#include "runtime/opencl/pending.h"

struct kernel {
    const struct prof_region *region;
    uint32_t local_memory; /* at its first launch */
};

static struct prof_map kernels; /* by name, since handles come round again */

static const struct kernel *kernel_named(const char *name, cl_kernel handle, cl_command_queue queue)
{
    uint64_t key = text_key(name);
    struct kernel *kernel = profrt_map_find(&kernels, key);
    if (LIKELY(kernel) || !(kernel = profrt_allocate(sizeof *kernel)))
        return kernel;
    cl_device_id device = QUERY(cl_device_id, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    kernel->region = profrt_named_region(KIND_GPU_DEVICE, name);
    kernel->local_memory = (uint32_t)QUERY(cl_ulong, clGetKernelWorkGroupInfo, handle, device,
                                           CL_KERNEL_LOCAL_MEM_SIZE);
    return profrt_map_keep(&kernels, key, kernel);
}

static const struct kernel *kernel_of(cl_kernel handle, cl_command_queue queue)
{
    char name[256], *long_name = NULL;
    size_t size = 0;
    if (real.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL) ==
        CL_SUCCESS)
        return kernel_named(name, handle, queue);
    const struct kernel *kernel = NULL;
    profrt_busy++;
    if (real.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size) == CL_SUCCESS &&
        (long_name = malloc(size)) &&
        real.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, size, long_name, NULL) == CL_SUCCESS)
        kernel = kernel_named(long_name, handle, queue);
    free(long_name);
    profrt_busy--;
    return kernel;
}

/* Where the library chooses the size of a work-group, the block is 0 and the grid counts items. */
static struct gpu_record launch_of(cl_kernel handle, cl_command_queue queue, cl_uint dimensions,
                                   const size_t *items, const size_t *group)
{
    const struct kernel *kernel = kernel_of(handle, queue);
    struct gpu_record record = {GPU_KERNEL, .region = kernel ? kernel->region : NULL};
    record.shape[SHAPE_STATIC_SHARED] = kernel ? kernel->local_memory : 0;
    for (cl_uint i = 0; i < 3; i++) {
        size_t all = i >= dimensions ? 1 : items ? items[i] : 0;
        size_t each = i < dimensions && group && group[i] ? group[i] : 1;
        size_t groups = (all + each - 1) / each;
        record.shape[SHAPE_GRID + i] = groups < UINT32_MAX ? (uint32_t)groups : UINT32_MAX;
        record.shape[SHAPE_BLOCK + i] = group ? (uint32_t)each : 0;
    }
    return record;
}

static void add(cl_command_queue queue, const cl_event *programs, cl_event own,
                struct gpu_record record)
{
    if (programs)
        real.clRetainEvent(own = *programs);
    opencl_add_pending(queue, own, &record, gpu_origin_here());
}

/* The arguments that end every command's list. */
#define EVENTS cl_uint wait_count, const cl_event *waits, cl_event *event
#define EVENT_ARGUMENTS wait_count, waits, event ?: &own
#define UNPACKED(...) __VA_ARGS__

/* `record` is worked out only after the library has accepted the arguments. */
#define COMMAND(name, record, parameters, arguments)                                      \
    static cl_int name(cl_command_queue queue, UNPACKED parameters, EVENTS)               \
    {                                                                                     \
        cl_event own = NULL;                                                              \
        cl_int status = real.clEnqueue##name(queue, UNPACKED arguments, EVENT_ARGUMENTS); \
        if (status == CL_SUCCESS)                                                         \
            add(queue, event, own, record);                                               \
        return status;                                                                    \
    }

#define WORK(type, name, size) ((struct gpu_record){type, name, .bytes = (size)})
#define UPLOAD(size) WORK(GPU_COPY, GPU_COPY_TO_DEVICE, size)
#define DOWNLOAD(size) WORK(GPU_COPY, GPU_COPY_TO_HOST, size)
#define COPY(size) WORK(GPU_COPY, GPU_COPY_WITHIN_DEVICE, size)
#define FILL(size) WORK(GPU_MEMSET, "Memset", size)
#define MAP(pointer, size) WORK(GPU_COPY, "Map to host", gpu_keep_size(&mapped, pointer, size))
#define UNMAP(pointer) WORK(GPU_COPY, "Unmap from host", gpu_kept_size(&mapped, pointer))

static struct prof_map mapped;

static size_t volume(const size_t *sides)
{
    return sides[0] * sides[1] * sides[2];
}

static size_t pixels(cl_mem image, const size_t *sides)
{
    return volume(sides) * QUERY(size_t, clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
}

static struct gpu_record migration(cl_uint count, const cl_mem *objects,
                                   cl_mem_migration_flags flags)
{
    size_t size = 0;
    for (cl_uint i = 0; i < count && !(flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED); i++)
        size += QUERY(size_t, clGetMemObjectInfo, objects[i], CL_MEM_SIZE);
    return WORK(GPU_COPY,
                flags & CL_MIGRATE_MEM_OBJECT_HOST ? "Migrate to host" : "Migrate to device", size);
}

typedef const size_t *triple;

/* clang-format off */
COMMAND(NDRangeKernel, launch_of(kernel, queue, dimensions, items, group),
        (cl_kernel kernel, cl_uint dimensions, triple offset, triple items, triple group),
        (kernel, dimensions, offset, items, group))
COMMAND(Task, launch_of(kernel, queue, 0, NULL, (size_t[]){1}), (cl_kernel kernel), (kernel))
COMMAND(NativeKernel, WORK(GPU_KERNEL, "(native kernel)", 0),
        (void (*routine)(void *), void *data, size_t size, cl_uint count, const cl_mem *objects,
         const void **places),
        (routine, data, size, count, objects, places))

COMMAND(ReadBuffer, DOWNLOAD(size),
        (cl_mem buffer, cl_bool blocks, size_t offset, size_t size, void *host),
        (buffer, blocks, offset, size, host))
COMMAND(WriteBuffer, UPLOAD(size),
        (cl_mem buffer, cl_bool blocks, size_t offset, size_t size, const void *host),
        (buffer, blocks, offset, size, host))
COMMAND(CopyBuffer, COPY(size),
        (cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size),
        (from, to, from_offset, to_offset, size))
COMMAND(FillBuffer, FILL(size),
        (cl_mem buffer, const void *pattern, size_t length, size_t offset, size_t size),
        (buffer, pattern, length, offset, size))

#define PITCHES size_t row, size_t slice, size_t other_row, size_t other_slice
COMMAND(ReadBufferRect, DOWNLOAD(volume(sides)),
        (cl_mem buffer, cl_bool blocks, triple at, triple host_at, triple sides, PITCHES, void *host),
        (buffer, blocks, at, host_at, sides, row, slice, other_row, other_slice, host))
COMMAND(WriteBufferRect, UPLOAD(volume(sides)),
        (cl_mem buffer, cl_bool blocks, triple at, triple host_at, triple sides, PITCHES,
         const void *host),
        (buffer, blocks, at, host_at, sides, row, slice, other_row, other_slice, host))
COMMAND(CopyBufferRect, COPY(volume(sides)),
        (cl_mem from, cl_mem to, triple from_at, triple to_at, triple sides, PITCHES),
        (from, to, from_at, to_at, sides, row, slice, other_row, other_slice))

COMMAND(ReadImage, DOWNLOAD(pixels(image, sides)),
        (cl_mem image, cl_bool blocks, triple at, triple sides, size_t row, size_t slice, void *host),
        (image, blocks, at, sides, row, slice, host))
COMMAND(WriteImage, UPLOAD(pixels(image, sides)),
        (cl_mem image, cl_bool blocks, triple at, triple sides, size_t row, size_t slice,
         const void *host),
        (image, blocks, at, sides, row, slice, host))
COMMAND(CopyImage, COPY(pixels(from, sides)),
        (cl_mem from, cl_mem to, triple from_at, triple to_at, triple sides),
        (from, to, from_at, to_at, sides))
COMMAND(CopyImageToBuffer, COPY(pixels(image, sides)),
        (cl_mem image, cl_mem buffer, triple at, triple sides, size_t offset),
        (image, buffer, at, sides, offset))
COMMAND(CopyBufferToImage, COPY(pixels(image, sides)),
        (cl_mem buffer, cl_mem image, size_t offset, triple at, triple sides),
        (buffer, image, offset, at, sides))
COMMAND(FillImage, FILL(pixels(image, sides)),
        (cl_mem image, const void *colour, triple at, triple sides), (image, colour, at, sides))

COMMAND(UnmapMemObject, UNMAP(host), (cl_mem object, void *host), (object, host))
COMMAND(MigrateMemObjects, migration(count, objects, flags),
        (cl_uint count, const cl_mem *objects, cl_mem_migration_flags flags),
        (count, objects, flags))

COMMAND(SVMMemcpy, WORK(GPU_COPY, "Copy in shared virtual memory", size),
        (cl_bool blocks, void *to, const void *from, size_t size), (blocks, to, from, size))
COMMAND(SVMMemFill, FILL(size),
        (void *to, const void *pattern, size_t length, size_t size), (to, pattern, length, size))
COMMAND(SVMMap, MAP(host, size),
        (cl_bool blocks, cl_map_flags flags, void *host, size_t size), (blocks, flags, host, size))
COMMAND(SVMUnmap, UNMAP(host), (void *host), (host))
/* clang-format on */

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                        size_t offset, size_t size, EVENTS, cl_int *error)
{
    cl_event own = NULL;
    void *host =
        real.clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size, EVENT_ARGUMENTS, error);
    if (host)
        add(queue, event, own, MAP(host, size));
    return host;
}

static void *map_image(cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags,
                       triple at, triple sides, size_t *row, size_t *slice, EVENTS, cl_int *error)
{
    cl_event own = NULL;
    void *host = real.clEnqueueMapImage(queue, image, blocks, flags, at, sides, row, slice,
                                        EVENT_ARGUMENTS, error);
    if (host)
        add(queue, event, own, MAP(host, pixels(image, sides)));
    return host;
}

void opencl_list_commands(cl_icd_dispatch *table)
{
#define LIST(name) table->clEnqueue##name = name
    LIST(NDRangeKernel), LIST(Task), LIST(NativeKernel);
    LIST(ReadBuffer), LIST(WriteBuffer), LIST(CopyBuffer), LIST(FillBuffer);
    LIST(ReadBufferRect), LIST(WriteBufferRect), LIST(CopyBufferRect);
    LIST(ReadImage), LIST(WriteImage), LIST(CopyImage), LIST(FillImage);
    LIST(CopyImageToBuffer), LIST(CopyBufferToImage);
    LIST(UnmapMemObject), LIST(MigrateMemObjects);
    LIST(SVMMemcpy), LIST(SVMMemFill), LIST(SVMMap), LIST(SVMUnmap);
    table->clEnqueueMapBuffer = map_buffer;
    table->clEnqueueMapImage = map_image;
}
