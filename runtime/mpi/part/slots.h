/* Saves a rank's record without MPI and without a file of its own: from the watcher, from a signal
   handler, or at exit. The rank has two slots in a file that it shares, and writes them in turn, so
   one always holds a whole record. */
#pragma once

#include <limits.h>

#include "runtime/format/writer.h"

struct slot_pair {
    char path[PATH_MAX];
    uint32_t token;            /* tells a file of snapshots from a later one of the same name */
    uint32_t shared_regions;   /* 0 unless the file is the job's */
    uint64_t offset, capacity; /* of the first slot, and of each; 0 if there are none yet */
    unsigned spare;            /* the one to write next */
};

/* Async-signal-safe, and for one thread at a time. False if the record could not be saved. */
bool profrt_mpi_save_in_slot(enum process_state state, int detail);

/* Makes later saves go to the job's file. `slots` must last. */
void profrt_mpi_move_to_slots(struct slot_pair *slots);

/* Once no rank writes them any more. */
void profrt_mpi_remove_snapshots(void);
