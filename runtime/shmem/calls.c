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

/* Stops the call's timer. False if the call is not being measured. */
static inline bool end(struct mpi_call *call, struct shmem_call made)
{
    struct prof_thread *thread = call->thread = profrt_this_thread;
    call->tallies = LIKELY((made.frame & FRAME_TIMED) && thread)
                        ? thread->part_data[profrt_mpi_part.slot] ?: profrt_mpi_new_tallies(thread)
                        : NULL;
    if (UNLIKELY(!call->tallies)) {
        profrt_exit(made.frame);
        return false;
    }
    call->log = call->tallies->log;
    call->node = profrt_current_node();
    call->start = thread->last_ticks;
    profrt_exit(made.frame);
    call->site =
        count_at_site(call->log, call->node, made.caller, thread->last_ticks - call->start);
    return true;
}

/* For prof waits. Every PE makes the collectives that are over all PEs in the same order. */
static void note_meeting_of_all(const struct mpi_call *call, enum sync_kind kind)
{
    static _Atomic uint64_t meetings;
    uint64_t number = ++meetings;
    if (is_noted(call))
        note_sync(call, kind, profrt_process.ranks, sync_object(text_key(FACT_SHMEM), 0), number);
}

void profrt_shmem_leave(struct shmem_call made)
{
    struct mpi_call call;
    end(&call, made);
}

void profrt_shmem_starts(void)
{
    profrt_mpi_announce_rank();
}

void profrt_shmem_started(struct shmem_call made, int pe, int pes)
{
    struct mpi_call call;
    if (pe >= 0 && pe < pes)
        profrt_mpi_follow_start_of_pe(pe, pes);
    final_call = NULL;
    if (!end(&call, made))
        return;
    profrt_metadata_set(FACT_SHMEM, call.node->region->name, METADATA_OF_JOB);
    note_meeting_of_all(&call, SYNC_START);
}

void profrt_shmem_ended(struct shmem_call made, const void *region)
{
    struct mpi_call call;
    final_call = region;
    profrt_busy++;
    if (!profrt_mpi_job.is_running)
        profrt_mpi_stop_listening();
    profrt_busy--;
    if (end(&call, made))
        note_meeting_of_all(&call, SYNC_MEET_ALL);
}

void profrt_shmem_access(struct shmem_call made, enum shmem_traffic traffic, bool is_fetched,
                         int pe, uint64_t bytes)
{
    struct mpi_call call;
    if (!end(&call, made))
        return;
    tally_event(&call, size_names[traffic], (double)(int64_t)bytes);
    tally_peer(&call, pe, is_fetched, bytes);
}

void profrt_shmem_collective(struct shmem_call made, enum shmem_traffic traffic, int members,
                             uint64_t bytes)
{
    struct mpi_call call;
    if (!end(&call, made))
        return;
    members = members == ALL_PES ? profrt_process.ranks : members;
    bytes *= traffic == SHMEM_EXCHANGES ? (uint64_t)members : 1;
    tally_event(&call, size_names[traffic], (double)bytes);
    profrt_mpi_tally_collective(&call, members, bytes, call.thread->last_ticks - call.start, 0);
    if (members == profrt_process.ranks)
        note_meeting_of_all(&call, traffic == SHMEM_BROADCASTS ? SYNC_MEET_SOME : SYNC_MEET_ALL);
}

void profrt_shmem_abort(int status)
{
    profrt_mpi_abort_job(status, NULL);
}
