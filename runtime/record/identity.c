#include "runtime/record/identity.h"

#include <unistd.h>

#include "runtime/system/clock.h"
#include "runtime/system/io_counts.h"
#include "runtime/system/map.h"
#include "runtime/system/system.h"

enum {
    FLEETING_NANOSECONDS = 20000000
};

struct prof_process profrt_process = {.rank = -1};

void profrt_identify_process(void)
{
    profrt_clock_restart();
    profrt_process.id = profrt_getpid();
    if (profrt_process.has_started)
        profrt_io_counts_forked();
    profrt_process.parent_id = getppid();
    profrt_process.identity = profrt_pair_key(
        profrt_pair_key((uint64_t)profrt_clock.start_unix, (uint64_t)profrt_process.id),
        (uint64_t)profrt_clock.start_ticks);
}

bool profrt_has_record(void)
{
    return profrt_process.has_started && !profrt_process.is_sealed &&
           profrt_getpid() == profrt_process.id &&
           !(profrt_process.needs_attention &&
             profrt_kernel_nanoseconds(CLOCK_MONOTONIC) - profrt_clock.start_monotonic <
                 FLEETING_NANOSECONDS);
}
