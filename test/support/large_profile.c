#include "test/support/large_profile.h"

#include <stdio.h>

#include "runtime/format/mpi_sections.h"
#include "test/support/made_records.h"
#include "test/support/shell.h"

enum {
    ROOT,
    MAIN,
    INIT,
    FINALIZE,
    SENDRECV,
    ALLREDUCE,
    SIZE_SENT,
    SIZE_RECEIVED,
    SIZE_REDUCED,
    FIRST_ROUTINE,
    FIRST_ROUTINE_NODE = 4,
    STEPS = 100,
    HALO_BYTES = 8000,
    TRANSFER = 20000, /* nanoseconds */
};

struct job {
    struct writer out;
    int ranks, routines;
    uint64_t random;
};

static void put_shared_block(struct job *job)
{
    struct writer *out = &job->out;
    size_t block = format_begin_block(out), section = format_begin_section(out, SECTION_REGIONS);
    put_region(out, KIND_ROOT, "(program)", 0);
    put_region(out, KIND_ROUTINE, "main", 1);
    const char *const names[] = {"MPI_Init",
                                 "MPI_Finalize",
                                 "MPI_Sendrecv",
                                 "MPI_Allreduce",
                                 EVENT_SIZE_SENT,
                                 EVENT_SIZE_RECEIVED,
                                 (EVENT_SIZE_FOR "all-reduce")};
    for (int region = INIT; region < FIRST_ROUTINE; region++)
        put_region(out, region < SIZE_SENT ? KIND_MPI : KIND_EVENT, names[region - INIT], 0);
    for (int i = 0; i < job->routines; i++) {
        char name[32];
        snprintf(name, sizeof name, "routine_%d", i);
        put_region(out, KIND_ROUTINE, name, 10 + 10 * (unsigned)i);
    }
    format_end_section(out, section);
    put_pair(out, SECTION_METADATA, "command", "./model");
    format_end_block(out, block, BLOCK_SHARED);
}

/* Returns the thread's whole time. */
static uint64_t put_thread(struct job *job, int rank, uint64_t waiting)
{
    struct writer *out = &job->out;
    uint64_t routines = (uint64_t)job->routines, sendrecv = FIRST_ROUTINE_NODE + routines;
    size_t section = format_begin_section(out, SECTION_THREAD);
    PUT_NUMBERS(out, 0, 1000 + (uint64_t)rank, 1, 0, 1, 0, sendrecv + 2);
    uint64_t time = put_node(out, 0, ROOT, 1, 1000);
    time += put_node(out, 1, MAIN, 1, 5000);
    time += put_node(out, 1, INIT, 1, SECOND / 10);
    time += put_node(out, 2, FINALIZE, 1, SECOND / 100);
    for (uint64_t i = 0; i < routines; i++) {
        uint64_t own = SECOND / (1 + i);
        own += next_random(&job->random, own / 100 + 1) + (i ? 0 : SECOND / 2 - waiting);
        time += put_node(out, i ? i - (i - 1) / 8 : 3, FIRST_ROUTINE + i, 1 + i % 100, own);
    }
    time += put_node(out, routines, SENDRECV, 2ULL * STEPS, SECOND / 20);
    time += put_node(out, routines + 1, ALLREDUCE, STEPS, (uint64_t)STEPS * TRANSFER + waiting);
    put_event(out, SIZE_SENT, sendrecv, 2ULL * STEPS, HALO_BYTES);
    put_event(out, SIZE_RECEIVED, sendrecv, 2ULL * STEPS, HALO_BYTES);
    put_event(out, SIZE_REDUCED, sendrecv + 1, STEPS, 8);
    format_end_section(out, section);
    return time;
}

static void put_rank(struct job *job, int rank)
{
    struct writer *out = &job->out;
    uint64_t ranks = (uint64_t)job->ranks, self = (uint64_t)rank;
    uint64_t waiting = self == ranks - 1 ? 0 : SECOND / 2;
    size_t block = format_begin_block(out);
    put_pair(out, SECTION_METRICS, "TIME", "");
    uint64_t wall = put_thread(job, rank, waiting);

    size_t section = format_begin_section(out, SECTION_PROCESS);
    PUT_NUMBERS(out, self + 1, self + 1, ranks, 1000 + self, 999, 0, STATE_FINISHED, 0,
                1700000000 * SECOND, wall, wall, 0, 100000000, 0,
                FIRST_ROUTINE + (uint64_t)job->routines);
    format_end_section(out, section);

    section = format_begin_section(out, SECTION_MPI_PEERS);
    PUT_NUMBERS(out, (self + 1) % ranks << 1, STEPS, (uint64_t)STEPS * HALO_BYTES);
    PUT_NUMBERS(out, (self + ranks - 1) % ranks << 1, STEPS, (uint64_t)STEPS * HALO_BYTES);
    format_end_section(out, section);

    section = format_begin_section(out, SECTION_MPI_COLLECTIVES);
    PUT_NUMBERS(out, ALLREDUCE, FIRST_ROUTINE, ranks, size_class_of(8), STEPS,
                (uint64_t)STEPS * TRANSFER + waiting, TRANSFER + waiting / STEPS, 0);
    format_end_section(out, section);

    char host[32];
    snprintf(host, sizeof host, "node%04d", rank / 64);
    put_pair(out, SECTION_METADATA, "host", host);
    format_end_block(out, block, BLOCK_PROCESS);

    /* The slot that the record at MPI_Finalize had. */
    size_t size = out->size - block;
    block = format_begin_block(out);
    for (size_t filled = 0; filled < size; filled += 256)
        format_put_bytes(out, (char[256]){0}, 256);
    format_end_block(out, block, BLOCK_PADDING);
}

double generate_large_profile(const char *directory, int ranks, int routines)
{
    struct job job = {.ranks = ranks, .routines = routines, .random = 1};
    FILE *file = begin_job_file(directory, &job.out);
    put_shared_block(&job);
    for (int rank = 0; rank < ranks; rank++) {
        put_rank(&job, rank);
        flush_job_file(file, &job.out);
    }
    return end_job_file(file, &job.out);
}
