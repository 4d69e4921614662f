/* The process's trace file. Blocks wait in memory until enough have gathered; the file is open only
   while they are written, since a program may close every descriptor. All of this is
   async-signal-safe, and is called with signals blocked. */
#pragma once

#include "runtime/format/trace_format.h"
#include "runtime/output/encode.h"

/* A thread, or a stream of a device. */
struct stream_name {
    uint32_t device; /* 0 for a thread, else 1 + the device */
    uint32_t number;
};

/* Also in the child of a fork, which gets a file of its own. */
void trace_file_start(void);

/* Blocks that are a list of numbers. */
void trace_file_add_numbers(enum trace_block type, const uint64_t *numbers, size_t count);
void trace_file_add_communicator(uint64_t identity, const int *world_ranks, int size);

/* Compresses whole records and adds them. Past the size limit, it stops the trace instead. */
void trace_file_add_chunk(struct stream_name name, bool has_messages, const void *records,
                          size_t size);

/* Writes all that waits, marking `ticks` as the moment up to which the trace is complete, and
   describes the trace in the process's record. */
void trace_file_save(struct prof_encoding *encoding, int64_t ticks);
