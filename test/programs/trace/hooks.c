/* Plays the other parts of the runtime, to give a trace what needs a cluster or a GPU. */
#include <stdlib.h>
#include <string.h>

#include "runtime/core/measure.h"
#include "runtime/core/process.h"
#include "runtime/output/run_directory.h"
#include "runtime/record/tracer.h"
#include "runtime/system/clock.h"

enum {
    WORLD = 77,
    MESSAGES = 1000
};

static prof_frame enter(enum region_kind kind, const char *name)
{
    return profrt_enter(profrt_region(kind, name, "", 0, 0));
}

static void call(const char *name)
{
    profrt_exit(enter(KIND_TIMER, name));
}

static void use_devices(void)
{
    const struct prof_region *kernel = profrt_region(KIND_GPU_DEVICE, "ker\"nel\xFF", "", 0, 0);
    int64_t now = profrt_ticks();
    for (int i = 9; i >= 0; i--)
        profrt_tracer->device_activity(kernel, 1, 7 + i % 2, now + 1000 * i, now + 1000 * i + 500);
    profrt_tracer->event(profrt_thread(), profrt_region(KIND_EVENT, "level", "", 0, 0), 2.5);
}

static void use_windows(void)
{
    prof_frame outer = enter(KIND_TIMER, "outer");
    for (int i = 0; i < 3; i++) {
        call("outside");
        profrt_tracer->set_recording(true);
        call("inside");
        profrt_tracer->set_recording(false);
    }
    profrt_exit(outer);
}

static void change_run(const char *directory)
{
    for (int i = 0; i < 1000000; i++)
        call("early");
    profrt_join_run(directory);
    call("late");
}

/* A message's size is its number. Rank 0 runs first, and does not record its first ten. Rank 1
   completes each pair of receives in the wrong order, and its clock is half a second behind. */
static void exchange(void)
{
    int rank = profrt_process.rank;
    profrt_tracer->communicator(WORLD, (const int[]){0, 1}, 2);
    profrt_tracer->clock_aligned(profrt_ticks(), rank ? 999500000000 : 1000000000000);
    for (uint64_t i = 0; i < MESSAGES; i++) {
        uint64_t number = rank ? i ^ 1 : i;
        struct prof_message message = {WORLD, number, !rank, 5, number};
        profrt_tracer->set_recording(rank || i >= 10);
        prof_frame frame = enter(KIND_MPI, rank ? "MPI_Wait" : "MPI_Send");
        if (!rank)
            profrt_tracer->sent(profrt_thread(), &message);
        profrt_exit(frame);
        if (rank)
            profrt_tracer->received(profrt_thread(), &message);
    }
}

static void stay(enum region_kind kind, const char *name, long milliseconds)
{
    prof_frame frame = enter(kind, name);
    /* To sleep would be to wait, so a timer spins. */
    if (kind == KIND_TIMER) {
        for (clock_t end = clock() + milliseconds * CLOCKS_PER_SEC / 1000; clock() < end;)
            continue;
    } else {
        nanosleep(&(struct timespec){0, milliseconds * 1000000}, NULL);
    }
    profrt_exit(frame);
}

static void do_everything(void)
{
    stay(KIND_TIMER, "compute", 100);
    stay(KIND_MPI, "MPI_Barrier", 100);
    stay(KIND_IO, "write", 100);
    stay(KIND_WAIT, "barrier", 100);
}

int main(int argc, char **argv)
{
    const char *job = argc > 1 ? argv[1] : "";
    if (!strcmp(job, "devices"))
        use_devices();
    else if (!strcmp(job, "windows"))
        use_windows();
    else if (!strcmp(job, "join"))
        change_run(argv[2]);
    else if (!strcmp(job, "exchange"))
        exchange();
    else
        do_everything();
    return 0;
}
