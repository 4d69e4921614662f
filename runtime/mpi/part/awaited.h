/* What each thread that is in an MPI call waits for, for prof top. A call only leaves its address
   with its thread, and the record's writer reads its arguments from there. Async-signal-safe. */
#pragma once

#include "runtime/output/encode.h"

void profrt_mpi_encode_awaited(struct prof_encoding *encoding);
