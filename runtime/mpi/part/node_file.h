/* Until the job's file exists, the ranks of a node keep their latest records on its board, and
   share one file in the run. No other node writes that file. Async-signal-safe. */
#pragma once

#include <stdbool.h>

#include "runtime/format/format.h"

/* Puts this rank's record on the board. False if it cannot. */
bool profrt_mpi_store_record(enum process_state state, int detail);

/* Bring the file up to date with all the records, or with this rank's. False if they cannot. */
bool profrt_mpi_write_node_file(void);
bool profrt_mpi_add_to_node_file(void);

/* Once no rank writes it any more. */
void profrt_mpi_remove_node_file(void);
