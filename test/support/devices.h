/* How the programs of test/programs/devices are run. */
#pragma once

#include <string.h>

#include "config.h"
#include "test/support/shell.h"

#define DEVICE_PROGRAMS SOURCE_DIR "/test/programs/devices/"

/* PoCL need not be registered for the whole machine, where hwloc would load it into every MPI
   program. Its compiled kernels are kept between runs of the tests. */
#define WITH_POCL "OCL_ICD_VENDORS=libpocl.so.2 POCL_CACHE_DIR=" BUILD_DIR "/test/pocl "

/* With its hooks on memory, Open MPI 4's OpenSHMEM crashes as it ends. */
#define OSHRUN                                                                              \
    "env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 oshrun --oversubscribe " \
    "--mca memory ^patcher -n 2 "

/* Each says why its tests are skipped, or is NULL. */
static inline const char *lacks_pocl(void)
{
    return HAVE_OPENCL && *shell("/sbin/ldconfig -p | grep libpocl.so.2").output
               ? NULL
               : "it needs OpenCL's headers and PoCL";
}

static inline const char *lacks_shmem(void)
{
    return HAVE_SHMEM && strstr(shell("oshrun --version").output, "Open")
               ? NULL
               : "it needs Open MPI's OpenSHMEM";
}
