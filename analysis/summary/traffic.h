/* One thread's messages and I/O, by the routine that asked for them. */
#pragma once

#include "analysis/summary/evidence.h"

enum channel {
    CHANNEL_MESSAGES, /* point-to-point and one-sided */
    CHANNEL_COLLECTIVES,
    CHANNEL_FILES,
    CHANNEL_COUNT
};

struct traffic {
    enum channel channel;
    uint32_t routine; /* or NONE */
    uint32_t call;    /* the MPI or I/O routine that took longest there */
    double seconds, calls, longest;
    double transfers, bytes; /* of the calls whose sizes are known */
    double reads;            /* of those transfers, from a file */
};
typedef LIST_OF(struct traffic) traffic_list;

/* The longest first. The caller frees `items`. */
traffic_list traffic_of(const struct survey *survey, const struct thread *thread);

/* Sums the channel's entries with transfers of at most this mean size; INFINITY takes all. The
   routine and the call are those of the longest. */
struct traffic traffic_total(const traffic_list *list, enum channel channel, double mean_size);
