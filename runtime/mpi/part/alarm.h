/* Snapshots of a whole node, and of the whole job when one rank dies: the launcher is then about to
   kill the others, often with no signal that they could catch. A rank asks those of its node
   through the board, and the other nodes through the run's directory. */
#pragma once

#include <stdbool.h>

#include "runtime/format/format.h"

/* Starts a thread that sleeps until there is an alarm. */
void profrt_mpi_listen_for_alarm(unsigned nodes);
void profrt_mpi_stop_listening(void);

/* Saves this rank's record in its node's file, and those of others where that is due. False if its
   own could not be saved. Async-signal-safe, and for one thread at a time. */
bool profrt_mpi_save_with_node(enum process_state state, int detail);

/* Takes a snapshot that reaches the disk at once. */
void profrt_mpi_save_now(void);
