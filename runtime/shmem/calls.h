/* Between the hooks, which include OpenSHMEM's header, and what measures their calls. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SHMEM_ENTRY __attribute__((visibility("default")))

enum shmem_traffic {
    SHMEM_PUTS,
    SHMEM_GETS,
    SHMEM_UPDATES,
    SHMEM_BROADCASTS,
    SHMEM_COLLECTS,
    SHMEM_EXCHANGES,
    SHMEM_REDUCES,
    SHMEM_NO_DATA
};

enum {
    ALL_PES = 0
};

struct prof_region;

struct shmem_call {
    unsigned long frame;
    const void *caller; /* its return address */
};

/* Returns a prof_frame. `region` is where the hook keeps its own. */
SHMEM_ENTRY unsigned long profrt_shmem_enter(struct prof_region *_Atomic *region, const char *name);

/* One of these follows the real call. An exchange's bytes are those for each member. */
SHMEM_ENTRY void profrt_shmem_leave(struct shmem_call made);
SHMEM_ENTRY void profrt_shmem_started(struct shmem_call made, int pe, int pes);
SHMEM_ENTRY void profrt_shmem_ended(struct shmem_call made, const void *region);
SHMEM_ENTRY void profrt_shmem_access(struct shmem_call made, enum shmem_traffic traffic,
                                     bool is_fetched, int pe, uint64_t bytes);
SHMEM_ENTRY void profrt_shmem_collective(struct shmem_call made, enum shmem_traffic traffic,
                                         int members, uint64_t bytes);

/* Before shmem_init, and before shmem_global_exit. */
SHMEM_ENTRY void profrt_shmem_starts(void);
SHMEM_ENTRY void profrt_shmem_abort(int status);

SHMEM_ENTRY void profrt_hook_shmem(void);
