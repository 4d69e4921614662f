/* Entry and exit for the runtime's own parts. Compiled probes use probe/probe.h. */
#pragma once

#include "runtime/core/thread.h"

/* What entry returns and exit takes; see probe/probe.h. */
typedef unsigned long prof_frame;

enum {
    FRAME_TIMED = 1
};

static inline struct prof_node *profrt_frame_caller(prof_frame frame)
{
    return (struct prof_node *)(frame & ~(prof_frame)FRAME_TIMED);
}

/* Counts a call of `region`, which may be NULL, and makes it current. Only routines, loops, call
   sites and timers ever stop reading the clock. After a timed entry or exit, the thread's
   last_ticks is that moment. */
prof_frame profrt_enter(struct prof_region *region);
void profrt_exit(prof_frame frame);

/* The same for a site known by a key of the caller's choosing. `name_site` is asked for its region
   only on a new path. */
typedef struct prof_region *prof_site_namer(const void *site);
prof_frame profrt_enter_site(uint64_t key, prof_site_namer *name_site, const void *site);

/* Charges the time so far to the current node, then makes `node` current, counting no call. */
void profrt_move_to(struct prof_thread *thread, struct prof_node *node);
