/* The open sessions of MPI 4, through which a program may use MPI without MPI_Init. */
#pragma once

#include "runtime/mpi/part/routine.h"

/* After an MPI_Session_init that succeeded, and before an MPI_Session_finalize. */
void profrt_mpi_add_session(const struct mpi_call *call);
void profrt_mpi_drop_session(const struct mpi_call *call);

bool profrt_mpi_has_sessions(void);

/* The job's processes, whether or not MPI_COMM_WORLD exists. The caller frees the group. */
mpi_handle profrt_mpi_world_group(void);
