/* The job's shared table of regions. */
#pragma once

#include "runtime/format/writer.h"

/* Collective. Numbers this rank's regions, and returns how many the table has. On rank 0, also
   appends the BLOCK_SHARED to `out`. */
uint32_t profrt_mpi_share_names(struct writer *out);
