/* Does a known amount of each kind of work, and prints all that it can see of its queues and
   events. With -DBY_DLOPEN it opens the library itself, as an interpreter does. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef BY_DLOPEN
#define CL(name) ((__typeof__(cl##name) *)dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), "cl" #name))
#else
#define CL(name) cl##name
#endif

enum {
    ITEMS = 1024,
    BYTES = ITEMS * sizeof(int)
};

static cl_context context;
static cl_device_id device;
static cl_kernel kernel;
static cl_mem buffer;
static int host[ITEMS];
static cl_command_queue other_queue;
static _Atomic int callbacks;

static void launch(cl_command_queue queue, cl_uint waits, cl_event *wait, cl_event *event)
{
    if (CL(EnqueueNDRangeKernel)(queue, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){64}, waits,
                                 wait, event))
        exit(2);
}

static void show_queue(cl_command_queue queue)
{
    cl_command_queue_properties flags = 0;
    cl_queue_properties list[8] = {0};
    size_t size = 0;
    cl_event event;
    cl_uint references = 0, queue_references = 0;
    cl_ulong time;
    launch(queue, 0, NULL, &event);
    CL(Finish)(queue);
    CL(GetCommandQueueInfo)(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL);
    CL(GetCommandQueueInfo)(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size);
    /* The driver's thread may hold them for a moment longer. */
    for (int tries = 0; tries < 2000 && (references != 2 || queue_references != 2); tries++) {
        nanosleep(&(struct timespec){0, 100000}, NULL);
        CL(GetEventInfo)(event, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, NULL);
        CL(GetCommandQueueInfo)
        (queue, CL_QUEUE_REFERENCE_COUNT, sizeof queue_references, &queue_references, NULL);
    }
    printf("flags %lu, list of %zu: %lx %lx, references %u and %u, times %d\n", flags, size,
           list[0], list[1], references, queue_references,
           CL(GetEventProfilingInfo)(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
    CL(ReleaseEvent)(event);
    CL(ReleaseCommandQueue)(queue);
}

static void show_queues(void)
{
    const cl_queue_properties unordered[] = {CL_QUEUE_PROPERTIES,
                                             CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    const cl_queue_properties timed[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    const cl_queue_properties wrong[] = {12345, 1, 0};
    cl_int error = 0;
    show_queue(CL(CreateCommandQueue)(context, device, 0, NULL));
    show_queue(CL(CreateCommandQueueWithProperties)(context, device, NULL, NULL));
    show_queue(CL(CreateCommandQueueWithProperties)(context, device, unordered, NULL));
    show_queue(CL(CreateCommandQueueWithProperties)(context, device, timed, NULL));
    CL(CreateCommandQueueWithProperties)(context, device, wrong, &error);
    printf("errors %d %d\n", error,
           CL(EnqueueNDRangeKernel)(NULL, kernel, 9, NULL, NULL, NULL, 0, NULL, NULL));
}

/* Nothing may wait for these launches, since only the program can let them start. */
static void behind_gate(cl_command_queue queue)
{
    cl_event gate = CL(CreateUserEvent)(context, NULL), first;
    cl_uint references = 0;
    launch(queue, 1, &gate, &first);
    for (int i = 1; i < 300; i++)
        launch(queue, 0, NULL, NULL);
    CL(GetEventInfo)(first, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, NULL);
    printf("references before the gate opens: %u\n", references);
    CL(SetUserEventStatus)(gate, CL_COMPLETE);
    CL(Finish)(queue);
}

static void launch_again(cl_event event, cl_int status, void *queue)
{
    launch(queue, 0, NULL, NULL);
    callbacks++;
}

/* Threads share a queue that keeps no order, and their events' callbacks launch too. */
static void *share_queue(void *queue)
{
    for (int i = 0; i < 250; i++) {
        cl_event event;
        launch(queue, 0, NULL, &event);
        if (i % 10 == 0)
            CL(SetEventCallback)(event, CL_COMPLETE, launch_again, other_queue);
        CL(ReleaseEvent)(event);
    }
    CL(Finish)(queue);
    return NULL;
}

static void in_threads(cl_command_queue ordered)
{
    pthread_t threads[4];
    cl_command_queue queue =
        CL(CreateCommandQueue)(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    other_queue = ordered;
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, share_queue, queue);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    while (callbacks < 100)
        sched_yield();
    CL(Finish)(ordered);
}

/* Writes the sum of the times by the program's own events to stderr. */
static void timed_steps(cl_command_queue queue)
{
    cl_ulong sum = 0, start, end;
    for (int i = 0; i < 100; i++) {
        cl_event event;
        launch(queue, 0, NULL, &event);
        CL(WaitForEvents)(1, &event);
        CL(GetEventProfilingInfo)(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
        CL(GetEventProfilingInfo)(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
        CL(ReleaseEvent)(event);
        sum += end - start;
    }
    fprintf(stderr, "%.9f\n", (double)sum / 1e9);
}

static void move_data(cl_command_queue queue)
{
    const size_t zero[3] = {0}, sides[3] = {16, 4, 2}, tile[3] = {8, 4, 1};
    cl_mem other = CL(CreateBuffer)(context, CL_MEM_READ_WRITE, 2 * BYTES, NULL, NULL);
    CL(EnqueueFillBuffer)(queue, other, host, 4, 0, 2 * BYTES, 0, NULL, NULL);
    CL(EnqueueCopyBuffer)(queue, buffer, other, 0, 0, 100, 0, NULL, NULL);
    CL(EnqueueWriteBufferRect)(queue, other, 1, zero, zero, sides, 0, 0, 0, 0, host, 0, NULL, NULL);
    void *mapped = CL(EnqueueMapBuffer)(queue, other, 1, CL_MAP_READ, 0, 40, 0, NULL, NULL, NULL);
    CL(EnqueueUnmapMemObject)(queue, other, mapped, 0, NULL, NULL);
    cl_mem image =
        CL(CreateImage)(context, CL_MEM_READ_WRITE, &(cl_image_format){CL_RGBA, CL_FLOAT},
                        &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 8, 8}, NULL, NULL);
    CL(EnqueueWriteImage)(queue, image, 1, zero, tile, 0, 0, host, 0, NULL, NULL);
    CL(Finish)(queue);
    CL(ReleaseMemObject)(image);
    CL(ReleaseMemObject)(other);
    void *shared = CL(SVMAlloc)(context, CL_MEM_READ_WRITE, 1000, 0);
    CL(EnqueueSVMMemcpy)(queue, 1, shared, host, 1000, 0, NULL, NULL);
    CL(SVMFree)(context, shared);
}

/* Prints the least nanoseconds that a launch takes the host, with none of them running meanwhile.
 */
static void time_launches(cl_command_queue queue)
{
    double least = 1e9;
    for (int round = 0; round < 400; round++) {
        struct timespec start, end;
        cl_event gate = CL(CreateUserEvent)(context, NULL);
        launch(queue, 1, &gate, NULL);
        clock_gettime(CLOCK_MONOTONIC, &start);
        for (int i = 0; i < 255; i++)
            launch(queue, 0, NULL, NULL);
        clock_gettime(CLOCK_MONOTONIC, &end);
        CL(SetUserEventStatus)(gate, CL_COMPLETE);
        CL(Finish)(queue);
        CL(ReleaseEvent)(gate);
        double each = ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / 255;
        least = each < least ? each : least;
    }
    printf("%.0f\n", least);
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "";
    const char *source = "kernel void increment(global int *x) { x[get_global_id(0)]++; }";
    cl_platform_id platform;
    if (CL(GetPlatformIDs)(1, &platform, NULL) ||
        CL(GetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return 3;
    context = CL(CreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = CL(CreateProgramWithSource)(context, 1, &source, NULL, NULL);
    CL(BuildProgram)(program, 0, NULL, "", NULL, NULL);
    kernel = CL(CreateKernel)(program, "increment", NULL);
    buffer = CL(CreateBuffer)(context, CL_MEM_READ_WRITE, BYTES, NULL, NULL);
    CL(SetKernelArg)(kernel, 0, sizeof buffer, &buffer);
    cl_command_queue queue = CL(CreateCommandQueue)(context, device, 0, NULL);
    CL(EnqueueWriteBuffer)(queue, buffer, 1, 0, BYTES, host, 0, NULL, NULL);
    if (!strcmp(mode, "cost")) {
        time_launches(queue);
        return 0;
    }
    if (!strcmp(mode, "threads")) {
        in_threads(queue);
        return 0;
    }
    if (!strcmp(mode, "die")) {
        launch(queue, 0, NULL, NULL);
        CL(Finish)(queue);
        launch(queue, 1, &(cl_event){CL(CreateUserEvent)(context, NULL)}, NULL);
        raise(SIGTERM);
        return 4;
    }
    show_queues();
    behind_gate(queue);
    timed_steps(CL(CreateCommandQueue)(context, device, CL_QUEUE_PROFILING_ENABLE, NULL));
    move_data(queue);
    CL(EnqueueReadBuffer)(queue, buffer, 1, 0, BYTES, host, 0, NULL, NULL);
    printf("%d\n", host[ITEMS - 1]);
    return 0;
}
