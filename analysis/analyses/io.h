/* Reads and writes, by file and by call path. */
#pragma once

#include "analysis/model/profile.h"

enum io_operation {
    IO_READ,
    IO_WRITE,
    IO_OTHER, /* open, close, seek, sync and truncate, which move no bytes */
    IO_OPERATION_COUNT
};

/* Sums over threads and processes. */
struct io_figures {
    uint64_t calls;
    double bytes, seconds;
    double peak_bandwidth; /* of one call, in bytes a second */
};

struct io_entry {
    char *file;
    uint32_t node; /* of the merged profile; NONE in a file's total */
    struct io_figures operations[IO_OPERATION_COUNT];
    double seconds; /* of all the operations */
};

#define IO_ESTIMATE_NOTE \
    "TAU does not time each file, so these times are estimates: shares, by calls, of its timers."

struct io_use {
    bool is_tracked;
    bool has_estimated_times; /* as in TAU's profiles, for which IO_ESTIMATE_NOTE is true */
    struct io_figures total[IO_OPERATION_COUNT];
    /* Both from the most time down. */
    LIST_OF(struct io_entry) files;
    LIST_OF(struct io_entry) paths; /* one for each file and call path */
};

bool has_io_events(const struct run *run);
struct io_use io_use_of(const struct run *run, const struct profile *merged);
void io_use_free(struct io_use *use);

/* In bytes a second; 0 without any time. */
static inline double io_mean_bandwidth(const struct io_figures *figures)
{
    return figures->seconds > 0 ? figures->bytes / figures->seconds : 0;
}
