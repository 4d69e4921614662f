/* The job's one file. */
#pragma once

#include "runtime/format/format.h"

/* Collective. If rank 0 cannot write, every rank goes on saving as it did before. */
void profrt_mpi_gather(enum process_state state);
