/* What the files of this part share. */
#pragma once

#include "runtime/syncs/syncs.h"

/* Its numbers follow it: the node, the site, the work and the syncs. Times are in ticks. */
struct __attribute__((packed)) logged_call {
    int64_t since; /* the end of the call before, whether or not that is in the log */
    int64_t start, end;
    uint32_t size; /* with its numbers */
    uint8_t cost;  /* against its burst's budget */
};

/* Nanoseconds by the job's clock at the process's start; by the time of day until it is aligned. */
extern _Atomic int64_t profrt_sync_origin;

/* Prepares a log that is zeroed apart from its thread. Without memory, it logs nothing. */
void profrt_start_sync_log(struct sync_log *log);
