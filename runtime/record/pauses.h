/* While measurement is paused, probes follow the path but count nothing, and time stands still. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct prof_pauses {
    atomic_bool ever, active;
    _Atomic int64_t since, total; /* ticks: the start of this pause, and the earlier ones' sum */
};

extern struct prof_pauses profrt_pauses;

static inline int64_t profrt_paused_ticks(int64_t now)
{
    return profrt_pauses.total + (profrt_pauses.active ? now - profrt_pauses.since : 0);
}
