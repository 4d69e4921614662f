/* OpenSHMEM's calls are recorded as MPI's one-sided and collective ones are, with PEs for ranks, so
   that the same analyses serve both. */
#include "runtime/shmem/calls.h"

#include <pthread.h>

#include "runtime/mpi/part/alarm.h"
#include "runtime/mpi/part/job.h"
#include "runtime/mpi/part/tallies.h"
#include "runtime/record/metadata.h"

static struct prof_region *size_names[SHMEM_NO_DATA + 1];

/* Set by shmem_finalize, which the library calls again as the process exits. */
static const void *final_call;

static void start(void)
{
    static const char *const names[] = {[SHMEM_PUTS] = EVENT_SIZE_FOR "put",
                                        [SHMEM_GETS] = EVENT_SIZE_FOR "get",
                                        [SHMEM_UPDATES] = EVENT_SIZE_FOR "accumulate",
                                        [SHMEM_BROADCASTS] = EVENT_SIZE_FOR "broadcast",
                                        [SHMEM_COLLECTS] = EVENT_SIZE_FOR "all-gather",
                                        [SHMEM_EXCHANGES] = EVENT_SIZE_FOR "all-to-all",
                                        [SHMEM_REDUCES] = EVENT_SIZE_FOR "all-reduce"};
    profrt_mpi_start_tallies();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        size_names[i] = profrt_named_region(KIND_EVENT, names[i]);
}

/* The library calls itself, and MPI may use it. */
prof_frame profrt_shmem_enter(struct prof_region *_Atomic *region, const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const struct prof_region *caller = profrt_current_node()->region;
    if (UNLIKELY((caller && caller->kind == KIND_MPI) || region == final_call))
        return profrt_enter(NULL);
    if (UNLIKELY(!*region)) {
        pthread_once(&once, start);
        *region = profrt_named_region(KIND_MPI, name);
    }
    return profrt_enter(*region);
}

void profrt_shmem_leave(prof_frame frame)
{
    profrt_exit(frame);
}

void profrt_shmem_starts(void)
{
    profrt_mpi_announce_rank();
}

void profrt_shmem_started(prof_frame frame, int pe, int pes)
{
    if (pe >= 0 && pe < pes)
        profrt_mpi_follow_start_of_pe(pe, pes);
    if (frame & FRAME_TIMED)
        profrt_metadata_set(FACT_SHMEM, profrt_current_node()->region->name, METADATA_OF_JOB);
    final_call = NULL;
    profrt_exit(frame);
}

void profrt_shmem_ended(prof_frame frame, const void *region)
{
    final_call = region;
    profrt_busy++;
    if (!profrt_mpi_job.is_running)
        profrt_mpi_stop_listening();
    profrt_busy--;
    profrt_exit(frame);
}

/* Stops the call's timer. False if the call is not being measured. */
static inline bool end(struct mpi_call *call, prof_frame frame)
{
    call->thread = profrt_this_thread;
    call->node = profrt_current_node();
    profrt_exit(frame);
    if (UNLIKELY(!(frame & FRAME_TIMED) || !call->thread))
        return false;
    call->tallies = call->thread->part_data[profrt_mpi_part.slot];
    return LIKELY(call->tallies) || (call->tallies = profrt_mpi_new_tallies(call->thread));
}

void profrt_shmem_access(prof_frame frame, enum shmem_traffic traffic, bool is_fetched, int pe,
                         uint64_t bytes)
{
    struct mpi_call call;
    if (!end(&call, frame))
        return;
    tally_event(&call, size_names[traffic], (double)(int64_t)bytes);
    tally_peer(&call, pe, is_fetched, bytes);
}

void profrt_shmem_collective(prof_frame frame, enum shmem_traffic traffic, int members,
                             uint64_t bytes)
{
    struct mpi_call call = {.start = profrt_this_thread ? profrt_this_thread->last_ticks : 0};
    if (!end(&call, frame))
        return;
    members = members == ALL_PES ? profrt_process.ranks : members;
    bytes *= traffic == SHMEM_EXCHANGES ? (uint64_t)members : 1;
    tally_event(&call, size_names[traffic], (double)bytes);
    profrt_mpi_tally_collective(&call, members, bytes, call.thread->last_ticks - call.start, 0);
}

void profrt_shmem_abort(int status)
{
    profrt_mpi_abort_job(status, NULL);
}
