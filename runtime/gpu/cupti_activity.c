/* Turns CUPTI's activity records into ours. Newer versions of a record only add fields at its end,
   so each is read as an old version that has all that is needed. */
#include <sys/mman.h>

#include "runtime/gpu/cupti_adapter.h"

enum {
    BUFFER_SIZE = 1 << 20
};

static const CUpti_ActivityKind kinds[] = {
    CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
    CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MEMORY2};

static uint8_t *_Atomic spare_buffer;
static atomic_bool knows_devices;

static void add_kernel(const CUpti_ActivityKernel4 *kernel)
{
    struct gpu_record record = {
        GPU_KERNEL,
        kernel->name,
        kernel->correlationId,
        kernel->deviceId,
        kernel->streamId,
        kernel->start,
        kernel->end,
        .shape = {(uint32_t)kernel->gridX, (uint32_t)kernel->gridY, (uint32_t)kernel->gridZ,
                  (uint32_t)kernel->blockX, (uint32_t)kernel->blockY, (uint32_t)kernel->blockZ,
                  kernel->registersPerThread, (uint32_t)kernel->staticSharedMemory,
                  (uint32_t)kernel->dynamicSharedMemory, kernel->localMemoryPerThread}};
    gpu_add_record(&record);
}

static const char *copy_name(uint8_t direction, uint8_t source, uint8_t destination)
{
    switch (direction) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return source == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE
                   ? GPU_COPY_TO_DEVICE GPU_PAGEABLE_SUFFIX
                   : GPU_COPY_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return destination == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE
                   ? GPU_COPY_TO_HOST GPU_PAGEABLE_SUFFIX
                   : GPU_COPY_TO_HOST;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
        return GPU_COPY_WITHIN_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return GPU_COPY_BETWEEN_DEVICES;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return "Copy within host";
    default:
        return "Copy";
    }
}

#define TRANSFER(type, name, from)                                                               \
    (&(struct gpu_record){type, name, (from)->correlationId, (from)->deviceId, (from)->streamId, \
                          (from)->start, (from)->end, .bytes = (from)->bytes})
#define COPY(from) \
    TRANSFER(GPU_COPY, copy_name((from)->copyKind, (from)->srcKind, (from)->dstKind), from)

static void add_memory(const CUpti_ActivityMemory3 *memory)
{
    CUpti_ActivityMemoryKind kind = memory->memoryKind;
    if (kind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE || kind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED)
        return;
    bool is_managed = kind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED ||
                      kind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC;
    if (memory->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE)
        gpu_add_release(memory->deviceId, memory->bytes);
    else if (memory->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION)
        gpu_add_record(
            &(struct gpu_record){GPU_ALLOCATION, is_managed ? "Managed memory" : GPU_DEVICE_MEMORY,
                                 memory->correlationId, memory->deviceId, .bytes = memory->bytes});
}

static void add_device(const CUpti_ActivityDevice4 *device)
{
    const uint64_t limits[GPU_LIMIT_COUNT] = {
        [LIMIT_MEMORY] = device->globalMemorySize,
        [LIMIT_CAPABILITY_MAJOR] = device->computeCapabilityMajor,
        [LIMIT_CAPABILITY_MINOR] = device->computeCapabilityMinor,
        [LIMIT_MULTIPROCESSORS] = device->numMultiprocessors,
        [LIMIT_WARP_SIZE] = device->numThreadsPerWarp,
        [LIMIT_WARPS] = device->maxWarpsPerMultiprocessor,
        [LIMIT_BLOCKS] = device->maxBlocksPerMultiprocessor,
        [LIMIT_REGISTERS] = device->maxRegistersPerMultiprocessor,
        [LIMIT_SHARED] = device->maxSharedMemoryPerMultiprocessor,
    };
    knows_devices = true;
    /* A hidden device's number is not one that work is reported under. */
    if (device->isCudaVisible)
        gpu_describe_device(device->id, device->name, limits);
}

static void add(const CUpti_Activity *record)
{
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        add_kernel((const void *)record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        gpu_add_record(COPY((const CUpti_ActivityMemcpy5 *)record));
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        gpu_add_record(COPY((const CUpti_ActivityMemcpyPtoP4 *)record));
        break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        gpu_add_record(TRANSFER(GPU_MEMSET, "Memset", (const CUpti_ActivityMemset4 *)record));
        break;
    case CUPTI_ACTIVITY_KIND_MEMORY2:
        add_memory((const void *)record);
        break;
    case CUPTI_ACTIVITY_KIND_DEVICE:
        add_device((const void *)record);
        break;
    default:
        break;
    }
}

/* Given no buffer, CUPTI drops records and counts them. */
static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    void *memory = atomic_exchange(&spare_buffer, NULL);
    if (!memory)
        memory =
            mmap(NULL, BUFFER_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *buffer = memory == MAP_FAILED ? NULL : memory;
    *size = *buffer ? BUFFER_SIZE : 0;
    *most_records = 0;
}

static void read_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t filled)
{
    size_t dropped = 0;
    uint64_t now = 0;
    CUPTI(cuptiActivityGetNumDroppedRecords)(context, stream, &dropped);
    CUPTI(cuptiGetTimestamp)(&now);
    gpu_batch_begin(now);
    gpu_add_dropped(dropped);
    CUpti_Activity *record = NULL;
    while (filled && CUPTI(cuptiActivityGetNextRecord)(buffer, filled, &record) == CUPTI_SUCCESS)
        add(record);
    gpu_batch_end();
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t filled)
{
    (void)size;
    read_buffer(context, stream, buffer, filled);
    if ((buffer = atomic_exchange(&spare_buffer, buffer)))
        munmap(buffer, BUFFER_SIZE);
}

void cupti_activity_start(void)
{
    if (!SUCCEEDS(gpu_note_failure, cuptiActivityRegisterCallbacks, lend_buffer, take_buffer))
        return;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        SUCCEEDS(gpu_note_failure, cuptiActivityEnable, kinds[i]);
}

void cupti_activity_stop(void)
{
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        CUPTI(cuptiActivityDisable)(kinds[i]);
}

void cupti_activity_flush(bool is_final)
{
    profrt_busy++;
    uint32_t flags = is_final ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0;
    CUPTI(cuptiActivityFlushAll)(flags);
    /* Devices are announced as the driver starts, which may have been before we were listening. */
    if (!atomic_exchange(&knows_devices, true) &&
        CUPTI(cuptiActivityEnableAndDump)(CUPTI_ACTIVITY_KIND_DEVICE) == CUPTI_SUCCESS)
        CUPTI(cuptiActivityFlushAll)(flags);
    if (is_final)
        read_buffer(NULL, 0, NULL, 0); /* for what was dropped after the last buffer */
    profrt_busy--;
}
