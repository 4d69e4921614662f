/* When a thread's samples came, so that a stretch of time can be given its own. It is kept at
   several resolutions, the coarser ones reaching further back. One writer at a time; a reader may
   race with it, and then sees a newer sample in place of the oldest. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/format/sample_sections.h"
#include "runtime/format/writer.h"

enum {
    HISTORY_LEVELS = 4,
    HISTORY_LENGTH = 1024
};

struct past_sample {
    /* The index of its node among the thread's sampled stacks, and WITHOUT_PROCESSOR. */
    uint32_t stack;
    uint32_t microseconds;
};

/* Starts zeroed. */
struct prof_history {
    struct history_level {
        _Atomic uint64_t count;
        int64_t unentered; /* nanoseconds of samples since the last entry */
    } levels[HISTORY_LEVELS];
    struct history_entry {
        int64_t ticks;
        struct past_sample sample;
    } entries[HISTORY_LEVELS][HISTORY_LENGTH];
};

void profrt_history_add(struct prof_history *history, uint32_t stack, int64_t nanoseconds);

/* Evenly spaced samples from between two moments, the newest first, each with the time of those
   that it stands for. Returns how many. `history` may be NULL. */
size_t profrt_history_between(const struct prof_history *history, int64_t from, int64_t to,
                              struct past_sample *samples, size_t most);

/* Their count, and then each. */
void profrt_put_past_samples(struct writer *out, const struct past_sample *samples, size_t count);
