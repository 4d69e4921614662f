#include "runtime/opencl/pending.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

#include "runtime/gpu/collector.h"
#include "runtime/record/identity.h"
#include "runtime/record/tracer.h"
#include "runtime/system/clock.h"

enum {
    SWEEP_LENGTH = 64 /* commands */
};

enum reach {
    NEAR, /* past few unfinished commands, for calls that may come with every launch */
    WHOLE,
    FINAL
};

struct command {
    struct command *next;
    cl_event event;
    struct opencl_queue *queue;
    const struct gpu_origin *origin;
    struct gpu_record record;
    /* For a trace: when it was queued by the device's clock, which was between these ticks. */
    uint64_t queued;
    int64_t earliest, latest;
};

/* `sweeping` comes first. Neither is held across a call that may run the program's callbacks. */
static pthread_mutex_t sweeping = PTHREAD_MUTEX_INITIALIZER, lists = PTHREAD_MUTEX_INITIALIZER;
static struct command *oldest, **end = &oldest, *spare;
static size_t count, due_count = SWEEP_LENGTH;
static pid_t measured_process;
static atomic_bool has_ended; /* the library may have shut down */

static cl_ulong time_of(const struct command *command, cl_profiling_info moment)
{
    return QUERY(cl_ulong, clGetEventProfilingInfo, command->event, moment);
}

/* False if it has not finished. One that failed has, without times. */
static bool read_times(struct command *command)
{
    cl_int status =
        QUERY(cl_int, clGetEventInfo, command->event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status != CL_COMPLETE)
        return status < 0;
    command->record.end = time_of(command, CL_PROFILING_COMMAND_END);
    command->record.start = time_of(command, CL_PROFILING_COMMAND_START);
    command->queued = profrt_tracer ? time_of(command, CL_PROFILING_COMMAND_QUEUED) : 0;
    return true;
}

/* Each command bounds the offset between the clocks. The estimate moves only as far as it must, so
   it tightens, and follows a drift. */
static void align_clocks(const struct command *command)
{
    struct opencl_device *device = command->queue->device;
    int64_t ticks = 0;
    if (device->ticks) {
        gpu_batch_align(device->nanoseconds, device->ticks);
        ticks = gpu_ticks_at(command->queued);
    }
    device->nanoseconds = command->queued;
    device->ticks = MIN(MAX(ticks, command->earliest), command->latest);
    gpu_batch_align(device->nanoseconds, device->ticks);
}

/* Unlinks the finished commands, or for a final sweep all of them, and returns them as a list. */
static struct command *take_finished(enum reach reach)
{
    static uint64_t sweep_number;
    struct command **list = &oldest, *finished = NULL, **last = &finished;
    sweep_number++;
    for (size_t passed = 0; *list && (reach != NEAR || passed < SWEEP_LENGTH);) {
        struct command *command = *list;
        struct opencl_queue *queue = command->queue;
        bool is_finished = queue->stalled_sweep != sweep_number && read_times(command);
        if (!is_finished && queue->is_in_order)
            queue->stalled_sweep = sweep_number;
        if (is_finished || reach == FINAL) {
            *list = command->next;
            *last = command;
            *(last = &command->next) = NULL;
            count--;
        } else {
            list = &command->next;
            passed++;
        }
    }
    end = *list ? end : list;
    /* A long backlog is swept seldom, so that each command costs the same. */
    size_t next = count + MAX((size_t)SWEEP_LENGTH, count);
    due_count = reach == NEAR ? MIN(due_count, next) : next;
    return finished;
}

static void record_all(const struct command *commands)
{
    gpu_batch_begin(0);
    for (; commands; commands = commands->next) {
        if (commands->queued)
            align_clocks(commands);
        gpu_add_record_from(&commands->record, commands->origin);
    }
    gpu_batch_end();
}

static void release_all(struct command *commands)
{
    struct command *last = commands;
    for (struct command *command = commands; command; command = (last = command)->next)
        real.clReleaseEvent(command->event);
    pthread_mutex_lock(&lists);
    last->next = spare;
    spare = commands;
    pthread_mutex_unlock(&lists);
}

static void sweep(enum reach reach)
{
    if (profrt_process.id != measured_process)
        return;
    profrt_busy++;
    pthread_mutex_lock(&sweeping);
    pthread_mutex_lock(&lists);
    struct command *finished = take_finished(reach);
    pthread_mutex_unlock(&lists);
    if (finished)
        record_all(finished);
    pthread_mutex_unlock(&sweeping);
    profrt_busy--;
    if (finished && reach != FINAL)
        release_all(finished);
}

void opencl_sweep(void)
{
    sweep(NEAR);
}

static void collect(bool is_final)
{
    sweep(is_final ? FINAL : WHOLE);
}

/* An exit handler, since by the time of the destructors the driver may have shut down. */
static void sweep_at_exit(void)
{
    sweep(WHOLE);
    has_ended = true;
    sweep(FINAL);
}

static void start(void)
{
    measured_process = profrt_process.id;
    profrt_busy++;
    gpu_add_collector(collect);
    atexit(sweep_at_exit);
    profrt_busy--;
}

/* False when memory has run out. */
static bool append(const struct command *command, bool *is_due)
{
    pthread_mutex_lock(&lists);
    struct command *copy = spare ?: profrt_allocate(sizeof *copy);
    if (copy) {
        spare = copy->next;
        *copy = *command;
        *end = copy;
        end = &copy->next;
        *is_due = ++count >= due_count;
    }
    pthread_mutex_unlock(&lists);
    return copy;
}

void opencl_add_pending(cl_command_queue queue, cl_event event, const struct gpu_record *record,
                        const struct gpu_origin *origin)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    struct command command = {NULL, event, opencl_queue(queue), origin, *record, 0, 0, 0};
    if (command.queue) {
        command.record.device = command.queue->device->id;
        command.record.stream = command.queue->number;
    }
    if (profrt_tracer) {
        command.latest = profrt_ticks();
        command.earliest = profrt_this_thread ? profrt_this_thread->last_ticks : command.latest;
    }
    bool is_due = false;
    if (!command.queue || !command.queue->is_timed || has_ended || !append(&command, &is_due)) {
        record_all(&command);
        real.clReleaseEvent(event);
    }
    if (is_due)
        sweep(WHOLE);
}

bool opencl_holds(cl_event event)
{
    pthread_mutex_lock(&lists);
    const struct command *command = oldest;
    while (command && command->event != event)
        command = command->next;
    pthread_mutex_unlock(&lists);
    return command;
}
