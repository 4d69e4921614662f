/* A second roll call, for hosts that share no directory, through the launcher's name service. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* True on all ranks if all call it within a second or so of rank 0; else false on those that do. */
bool profrt_mpi_all_publish_names(uint64_t job);
