/* What the MPI part stores, beyond regions and events. doc/format/mpi.md has the layout. */
#pragma once

#include <stdint.h>

#define SECTION_MPI_PEERS "mpi-peers"
#define SECTION_MPI_COLLECTIVES "mpi-collectives"
#define SECTION_MPI_COMPLETIONS "mpi-completions"
#define SECTION_MPI_SIZES "mpi-sizes"

/* Metadata of a process that has started OpenSHMEM: the name of the routine that did. */
#define FACT_SHMEM "shmem"

/* Events, under TAU's names. A collective or one-sided call's is EVENT_SIZE_FOR and its name. */
#define EVENT_SIZE_SENT "Message size sent to all nodes"
#define EVENT_SIZE_RECEIVED "Message size received from all nodes"
#define EVENT_SIZE_AT_MOST "Buffer size of receives whose size MPI did not give"
#define EVENT_SIZE_FOR "Message size for "
#define EVENT_FILE_WRITTEN "MPI-IO Bytes Written"
#define EVENT_FILE_READ "MPI-IO Bytes Read"
#define EVENT_FILE_WRITE_BANDWIDTH "MPI-IO Write Bandwidth (MB/s)"
#define EVENT_FILE_READ_BANDWIDTH "MPI-IO Read Bandwidth (MB/s)"

enum mpi_class {
    MPI_CLASS_POINT_TO_POINT,
    MPI_CLASS_COLLECTIVE,
    MPI_CLASS_ONE_SIDED,
    MPI_CLASS_IO,
    MPI_CLASS_OTHER,
    MPI_CLASS_COUNT
};

enum {
    SIZE_CLASS_COUNT = 256,
    SIZE_BIN_COUNT = 65
};

/* Sizes in one class differ by less than a quarter. Larger sizes have larger classes. */
static inline unsigned size_class_of(uint64_t bytes)
{
    unsigned shift = bytes < 8 ? 0 : 61 - (unsigned)__builtin_clzll(bytes);
    return 4 * shift + (unsigned)(bytes >> shift);
}

/* For the histogram of messages: the binary digits of the size. */
static inline unsigned size_bin_of(uint64_t bytes)
{
    return bytes ? 64 - (unsigned)__builtin_clzll(bytes) : 0;
}
