#include "runtime/mpi/part/team.h"

#include <sched.h>

#include "runtime/format/small_file.h"
#include "runtime/mpi/part/library.h"
#include "runtime/record/tracer.h"
#include "runtime/syncs/syncs.h"
#include "runtime/system/clock.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

enum {
    POLLS_BEFORE_YIELD = 500, /* on a busy machine, a yield costs a whole time slice */
    POLLS_BEFORE_SLEEP = 700,
    CLOCK_ROUNDS = 16,
    ANSWER_PATIENCE = 10, /* seconds */
    LAST_TAG = 32767,     /* that every MPI allows */
};

static mpi_handle team;

/* With more ranks than cores, spinning would starve the rank that is being waited for. */
static struct mpi_status finish(mpi_handle *request)
{
    struct mpi_status status = {0};
    int is_done = 0;
    for (uint64_t polls = 0; mpi.Test(request, &is_done, &status) == MPI_SUCCESS && !is_done;
         polls++) {
        if (polls >= POLLS_BEFORE_SLEEP)
            profrt_sleep(50000);
        else if (polls >= POLLS_BEFORE_YIELD)
            sched_yield();
    }
    return status;
}

/* Runs a non-blocking routine, less its last argument, to its end. */
#define COMPLETE(routine, ...)          \
    ({                                  \
        mpi_handle request = 0;         \
        routine(__VA_ARGS__, &request); \
        finish(&request);               \
    })

/* The messages are empty, so they need no buffer that outlasts the call. */
static void tell(int rank)
{
    mpi_handle request = 0;
    mpi.Isend(NULL, 0, mpi.byte, rank, LAST_TAG, mpi.world, &request);
    mpi.Request_free(&request);
}

static bool hears_from(int rank, int64_t deadline)
{
    mpi_handle request = 0;
    struct mpi_status status;
    int is_done = 0;
    mpi.Irecv(NULL, 0, mpi.byte, rank, LAST_TAG, mpi.world, &request);
    while (mpi.Test(&request, &is_done, &status) == MPI_SUCCESS && !is_done) {
        if (profrt_nanoseconds(CLOCK_MONOTONIC) > deadline) {
            mpi.Cancel(&request);
            finish(&request);
            return false;
        }
        profrt_sleep(50000);
    }
    return is_done;
}

/* Word goes up the tree and down again. Silence means no. */
bool profrt_mpi_all_answer(void)
{
    int64_t deadline = profrt_nanoseconds(CLOCK_MONOTONIC) + ANSWER_PATIENCE * SECOND;
    FOR_EACH_CHILD (child)
        if (!hears_from(child, deadline))
            return false;
    if (profrt_process.rank) {
        tell(parent_rank());
        if (!hears_from(parent_rank(), deadline + ANSWER_PATIENCE * SECOND))
            return false;
    }
    FOR_EACH_CHILD (child)
        tell(child);
    return true;
}

void profrt_mpi_form_team(void)
{
    COMPLETE(mpi.Comm_idup, mpi.world, &team);
    mpi.Comm_set_errhandler(team, mpi.errors_return);
}

void profrt_mpi_leave_team(void)
{
    mpi.Comm_free(&team);
}

void profrt_mpi_barrier(void)
{
    COMPLETE(mpi.Ibarrier, team);
}

void profrt_mpi_broadcast(void *bytes, size_t size)
{
    COMPLETE(mpi.Ibcast, bytes, (int)size, mpi.byte, 0, team);
}

uint64_t profrt_mpi_sum_before(uint64_t own)
{
    uint64_t sum = 0;
    COMPLETE(mpi.Iscan, &own, &sum, 1, mpi.uint64, mpi.sum, team);
    return sum - own;
}

void profrt_mpi_send_to(int rank, const void *bytes, size_t size)
{
    COMPLETE(mpi.Issend, bytes, (int)size, mpi.byte, rank, 0, team);
}

size_t profrt_mpi_receive_from(int rank, void *bytes, size_t capacity)
{
    struct mpi_status status = COMPLETE(mpi.Irecv, bytes, (int)capacity, mpi.byte, rank, 0, team);
    return bytes_in(&status);
}

struct reading {
    uint64_t machine;
    int64_t time, offset; /* its CLOCK_MONOTONIC, and what turns that into rank 0's */
};

/* Ranks that have the same share a clock; a container may shift its machine's. 0 if unknown. */
static uint64_t clock_key(void)
{
    char text[256];
    size_t size = read_small_file("/proc/sys/kernel/random/boot_id", text, sizeof text / 2);
    read_small_file("/proc/self/timens_offsets", text + size, sizeof text - size);
    return size ? text_key(text) : 0;
}

/* The exchange that took least bounds the error best. */
static int64_t offset_from_parent(uint64_t machine)
{
    int64_t offset = 0, least = INT64_MAX;
    for (int round = 0; round < CLOCK_ROUNDS; round++) {
        struct reading parent = {0};
        int64_t asked = profrt_nanoseconds(CLOCK_MONOTONIC);
        profrt_mpi_send_to(parent_rank(), &machine, sizeof machine);
        profrt_mpi_receive_from(parent_rank(), &parent, sizeof parent);
        int64_t took = profrt_nanoseconds(CLOCK_MONOTONIC) - asked;
        if (machine && parent.machine == machine)
            return parent.offset;
        if (took < least) {
            least = took;
            offset = parent.time + parent.offset - (asked + took / 2);
        }
    }
    return offset;
}

void profrt_mpi_align_clocks(void)
{
    struct reading own = {.machine = clock_key()};
    own.offset = profrt_process.rank ? offset_from_parent(own.machine) : 0;
    FOR_EACH_CHILD (child) {
        uint64_t machine = 0;
        for (int round = 0; round < CLOCK_ROUNDS && (!machine || machine != own.machine); round++) {
            profrt_mpi_receive_from(child, &machine, sizeof machine);
            own.time = profrt_nanoseconds(CLOCK_MONOTONIC);
            profrt_mpi_send_to(child, &own, sizeof own);
        }
    }
    profrt_sync_align(own.offset);
    if (profrt_tracer)
        profrt_tracer->clock_aligned(profrt_ticks(),
                                     profrt_nanoseconds(CLOCK_MONOTONIC) + own.offset);
}
