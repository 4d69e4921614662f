/* Saves a rank's record after MPI_Finalize. The rank has two slots in the job's file, and writes
   them in turn, so one always holds a whole record. */
#pragma once

#include <limits.h>

#include "runtime/format/writer.h"

struct slot_pair {
    char path[PATH_MAX];
    uint32_t shared_regions;
    uint64_t offset, capacity; /* of the first slot, and of each; 0 if there are none yet */
    unsigned spare;            /* the one to write next */
};

/* Async-signal-safe, and for one thread at a time. False if the record could not be saved. */
bool profrt_mpi_save_in_slot(enum process_state state, int detail);

/* Makes later saves go to the job's file. `slots` must last. */
void profrt_mpi_move_to_slots(struct slot_pair *slots);
