#include "test/support/made_traces.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "config.h"
#include "runtime/format/sync_format.h"

#if HAVE_ZSTD
#include <zstd.h>
#endif

static void put_regions(struct writer *out, const char *const *regions, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool is_mpi = !strncmp(regions[i], "MPI_", 4);
        put_region(out, is_mpi ? KIND_MPI : KIND_ROUTINE, regions[i],
                   is_mpi ? 0 : 10 * (unsigned)i + 1);
    }
}

void put_trace_block(struct made_trace *trace, enum trace_block type, const uint64_t *numbers,
                     size_t count)
{
    size_t block = format_begin_block(&trace->file);
    put_numbers(&trace->file, numbers, count);
    format_end_block(&trace->file, block, (enum block_type)type);
}

void begin_trace(struct made_trace *trace, int rank, const char *const *regions, size_t count)
{
    trace->file.size = trace->last_time = 0;
    format_put_bytes(&trace->file, &(struct file_header){TRACE_MAGIC, TRACE_VERSION},
                     sizeof(struct file_header));
    put_trace_block(trace, TRACE_BLOCK_START, (const uint64_t[]){(uint64_t)rank + 1, 1, 1}, 3);
    size_t block = format_begin_block(&trace->file);
    put_regions(&trace->file, regions, count);
    format_end_block(&trace->file, block, (enum block_type)TRACE_BLOCK_REGIONS);
}

void end_trace_chunk(struct made_trace *trace, bool is_device)
{
    size_t block = format_begin_block(&trace->file);
    format_put_bytes(&trace->file, (const unsigned char[]){is_device, 0, 1}, 3);
#if HAVE_ZSTD
    static char compressed[2 * TRACE_CHUNK_SIZE];
    format_put_bytes(
        &trace->file, compressed,
        ZSTD_compress(compressed, sizeof compressed, trace->records.bytes, trace->records.size, 1));
#endif
    format_end_block(&trace->file, block, (enum block_type)TRACE_BLOCK_CHUNK);
    trace->records.size = 0;
}

void put_trace_record(struct made_trace *trace, uint64_t code, uint64_t time,
                      const uint64_t *operands)
{
    FORMAT_PUT_NUMBERS(&trace->records, code, time - trace->last_time);
    trace->last_time = time;
    if (operands)
        format_put_numbers(&trace->records, operands, trace_operand_count(code));
    if (trace->records.size > TRACE_CHUNK_SIZE - 100)
        end_trace_chunk(trace, false);
}

void save_trace(const struct made_trace *trace, const char *directory, int rank)
{
    char *path = text_of(TRACE_FILE_FORMAT, directory, rank, (uint64_t)rank + 1);
    remove(path);
    FILE *out = fopen(path, "w");
    if (!out || fwrite(trace->file.bytes, 1, trace->file.size, out) != trace->file.size ||
        fclose(out))
        err(1, "%s", path);
}

enum ring_region {
    MAIN,
    STEP,
    PHYSICS,
    DYNAMICS,
    HALO,
    IRECV,
    ISEND,
    WAITALL,
    ALLREDUCE
};

static const char *const ring_regions[] = {"main",      "step",        "physics",
                                           "dynamics",  "halo",        "MPI_Irecv",
                                           "MPI_Isend", "MPI_Waitall", "MPI_Allreduce"};

/* When one rank's step ends its exchange, and ends. */
struct step_times {
    uint64_t exchanged, ended;
};

static uint64_t physics_time(const struct made_ring *ring, int step, int rank)
{
    return RING_WORK + (rank == (ring->delay_moves ? step * 7 : 1) % ring->ranks ? ring->delay : 0);
}

static uint64_t dynamics_time(const struct made_ring *ring, int step, int rank)
{
    uint64_t seed = ((uint64_t)step << 20 | (uint64_t)rank) * 0x9E3779B97F4A7C15U + 1;
    return RING_WORK + next_random(&seed, ring->jitter + 1);
}

static bool has_sum(const struct made_ring *ring, int step)
{
    return ring->steps_per_sum && (step + 1) % ring->steps_per_sum == 0;
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static struct step_times *simulate(struct made_ring *ring)
{
    size_t ranks = (size_t)ring->ranks;
    struct step_times *times = calloc(ranks * ((size_t)ring->steps + 1), sizeof *times);
    uint64_t *sent = calloc(ranks, sizeof *sent);
    if (!times || !sent)
        err(1, "simulating a ring");
    ring->run_time = ring->waiting = ring->events = 0;
    for (int step = 0; step < ring->steps; step++) {
        struct step_times *before = times + (size_t)step * ranks, *now = before + ranks;
        uint64_t latest = 0;
        for (size_t r = 0; r < ranks; r++)
            sent[r] = before[r].ended + physics_time(ring, step, (int)r) +
                      dynamics_time(ring, step, (int)r);
        for (size_t r = 0; r < ranks; r++) {
            uint64_t ready =
                larger(sent[r], larger(sent[(r + 1) % ranks], sent[(r + ranks - 1) % ranks]));
            ring->waiting += ready - sent[r];
            latest = larger(latest, now[r].exchanged = ready + ring->transfer);
        }
        for (size_t r = 0; r < ranks; r++) {
            ring->waiting += has_sum(ring, step) ? latest - now[r].exchanged : 0;
            now[r].ended = has_sum(ring, step) ? latest + ring->transfer : now[r].exchanged;
            ring->run_time = larger(ring->run_time, now[r].ended);
        }
        ring->events += ranks * (has_sum(ring, step) ? 25 : 22);
    }
    free(sent);
    return times;
}

#define PUT(code, time, ...) \
    put_trace_record(trace, code, time, (const uint64_t[TRACE_MOST_OPERANDS]){__VA_ARGS__})

static void put_call(struct made_trace *trace, enum ring_region region, uint64_t start,
                     uint64_t end)
{
    PUT(RECORD_ENTER + region, start, 0);
    PUT(RECORD_LEAVE, end, 0);
}

/* With the records that the runtime would write. */
static void put_step(struct made_trace *trace, const struct made_ring *ring, int step, int rank,
                     struct step_times times)
{
    uint64_t time = trace->last_time, between = time + physics_time(ring, step, rank);
    uint64_t peers[] = {(uint64_t)((rank + ring->ranks - 1) % ring->ranks),
                        (uint64_t)((rank + 1) % ring->ranks)};
    PUT(RECORD_ENTER + STEP, time, 0);
    put_call(trace, PHYSICS, time, between);
    time = between + dynamics_time(ring, step, rank);
    put_call(trace, DYNAMICS, between, time);
    PUT(RECORD_ENTER + HALO, time, 0);
    for (uint64_t side = 0; side < 2; side++) {
        put_call(trace, IRECV, time, time);
        PUT(RECORD_SYNC, time, SYNC_SITE, 1, 0, 0);
        PUT(RECORD_SYNC, time, SYNC_POST, peers[side] + 1, side, 2 * (uint64_t)step + side + 1);
        PUT(RECORD_ENTER + ISEND, time, 0);
        PUT(RECORD_SEND, time, 0, peers[side], !side, 8, 0);
        PUT(RECORD_LEAVE, time, 0);
        PUT(RECORD_SYNC, time, SYNC_SITE, 2, 0, 0);
    }
    put_call(trace, WAITALL, time, times.exchanged);
    PUT(RECORD_RECEIVE, times.exchanged, 0, peers[0], 0, 8, 0, trace_fold_sign(1));
    PUT(RECORD_SYNC, times.exchanged, SYNC_SITE, 3, 0, times.exchanged - time);
    PUT(RECORD_RECEIVE, times.exchanged, 0, peers[1], 1, 8, 0, trace_fold_sign(1));
    PUT(RECORD_LEAVE, times.exchanged, 0);
    if (has_sum(ring, step)) {
        put_call(trace, ALLREDUCE, times.exchanged, times.ended);
        PUT(RECORD_COLLECTIVE, times.ended, 0, 0, 8, 8);
        PUT(RECORD_SYNC, times.ended, SYNC_SITE, 4, 0, times.ended - times.exchanged);
        PUT(RECORD_SYNC, times.ended, SYNC_MEET_ALL, (uint64_t)ring->ranks + 1, 0, (uint64_t)step);
    }
    PUT(RECORD_LEAVE, times.ended, 0);
}

/* Its profile has only `main`. */
static void put_process(struct writer *out, const struct made_ring *ring, uint64_t rank,
                        size_t trace_size)
{
    size_t block = format_begin_block(out), section = format_begin_section(out, SECTION_PROCESS);
    PUT_NUMBERS(out, rank + 1, rank + 1, (uint64_t)ring->ranks, rank, 0, 0, STATE_FINISHED, 0,
                SECOND, ring->run_time, 0, 0, 0, 0, 0);
    format_end_section(out, section);
    put_pair(out, SECTION_METRICS, "TIME", "");
    section = format_begin_section(out, SECTION_REGIONS);
    put_regions(out, ring_regions, LENGTH(ring_regions));
    format_end_section(out, section);
    section = format_begin_section(out, SECTION_THREAD);
    PUT_NUMBERS(out, 0, rank, 1, 0, 1, 0, 1);
    put_node(out, 0, MAIN, 1, ring->run_time);
    format_end_section(out, section);
    section = format_begin_section(out, SECTION_CALL_SITES);
    format_put_number(out, 0);
    for (uint64_t call = IRECV; call <= ALLREDUCE; call++)
        PUT_NUMBERS(out, call, call == ALLREDUCE ? STEP : HALO, 0, 0, 0);
    format_end_section(out, section);
    section = format_begin_section(out, SECTION_TRACE);
    PUT_NUMBERS(out, TRACE_NOT_STOPPED, trace_size, 0);
    format_end_section(out, section);
    format_end_block(out, block, BLOCK_PROCESS);
}

void make_ring(const char *directory, struct made_ring *ring)
{
    struct step_times *times = simulate(ring);
    struct writer job = {0};
    struct made_trace made = {0}, *trace = &made;
    FILE *file = directory ? begin_job_file(directory, &job) : NULL;
    for (int rank = 0; file && rank < ring->ranks; rank++) {
        begin_trace(trace, rank, ring_regions, LENGTH(ring_regions));
        put_trace_block(trace, TRACE_BLOCK_ALIGNMENT,
                        (const uint64_t[]){0, SECOND + (uint64_t)(rank % 2) * ring->clock_error},
                        2);
        PUT(RECORD_ENTER + MAIN, 0, 0);
        for (int step = 0; step < ring->steps; step++)
            put_step(trace, ring, step, rank,
                     times[(size_t)(step + 1) * (size_t)ring->ranks + (size_t)rank]);
        PUT(RECORD_LEAVE, trace->last_time, 0);
        end_trace_chunk(trace, false);
        save_trace(trace, directory, rank);
        put_process(&job, ring, (uint64_t)rank, trace->file.size);
        flush_job_file(file, &job);
    }
    if (file)
        end_job_file(file, &job);
    format_writer_free(&made.file);
    format_writer_free(&made.records);
    free(times);
}
