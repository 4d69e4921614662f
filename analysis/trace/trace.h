/* A run's event trace, which open.h opens, and of which events.h reads a stream at a time. Memory
   does not grow with the number of events. Times are nanoseconds since the first traced process
   began. */
#pragma once

#include "analysis/model/run.h"
#include "analysis/support/spill.h"
#include "runtime/format/trace_format.h"

/* What a trace file says of its process's clock. Ticks count from the process's start. */
struct trace_clock {
    int64_t start_monotonic, start_unix;
    double nanoseconds_per_tick;
    size_t alignment_count;
    struct {
        uint64_t ticks;
        int64_t first_rank_nanoseconds;
    } alignments[2]; /* the first and the last */
    int64_t origin;  /* the time of tick 0 */
};

struct trace_process {
    const struct process *process;
    char *path;
    uint64_t version;          /* of the file */
    LIST_OF(uint32_t) regions; /* from the file's numbers to the run's */
    struct trace_clock clock;
    uint64_t end_ticks; /* calls that are still open last at least until then */
};

struct trace_chunk {
    uint64_t offset;
    uint32_t size, checksum;
};

/* What pairing found for one receive. */
struct trace_match {
    int64_t time;      /* of the receive, put after the send if the clocks said otherwise */
    int64_t sent_time; /* -1 if the send is not in the trace */
    uint64_t id;
};

/* A thread, or a stream of a device. */
struct trace_stream {
    const struct trace_process *owner;
    bool is_device;
    uint32_t device, number;

    LIST_OF(struct trace_chunk) chunks;
    bool has_messages, is_damaged;
    LIST_OF(uint64_t) spilled_matches; /* where each full batch lies in the trace's `spill` */
    LIST_OF(struct trace_match) last_matches;
};

struct trace_communicator {
    LIST_OF(uint32_t) ranks; /* of MPI_COMM_WORLD */
};

struct trace {
    struct run *run;
    LIST_OF(struct trace_process) processes; /* in the run's order */
    LIST_OF(struct trace_stream) streams;    /* by process; threads come before devices */
    LIST_OF(struct trace_communicator) communicators;
    int64_t start_unix;
    bool is_partial; /* it lacks ranks, or a file is damaged or stops early */
    text_list notes; /* what is missing and why, as sentences; reading may add more */

    struct index communicator_index; /* by identity */
    struct spill spill;
    size_t chunk_count, chunks_read; /* for showing progress */
};

void trace_free(struct trace *trace);

/* Adds a sentence to `notes` and takes it over. Only the first few are kept. */
void trace_note(struct trace *trace, char *sentence);

/* The same, once, for a stream that cannot be read to its end. */
void trace_note_damage(struct trace *trace, struct trace_stream *stream);

/* "rank 3" or "process 4711"; "thread 0" or "device 0 stream 7". The caller frees them. */
char *trace_process_name(const struct process *process);
char *trace_stream_name(const struct trace_stream *stream);
