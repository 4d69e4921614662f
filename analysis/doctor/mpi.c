/* prof doctor: the MPI that the wrappers build with. It starts no job, which a login node may
   forbid. */
#include <unistd.h>

#include "analysis/doctor/checkup.h"
#include "config.h"
#include "instrumentor/support/files.h"
#include "instrumentor/support/memory.h"

static struct diagnosis examine_mpi(void)
{
    char *part = installed_path("lib/prof/mpi.so");
    bool is_installed = !access(part, R_OK);
    char *detail =
        is_installed
            ? format_text(
                  "measures any library with MPICH's ABI, Open MPI's or the standard one; %s",
                  HAVE_MPI ? "the wrappers stand in for " CONFIGURED_MPICC
                           : "to build an MPI program, set PROF_CC=mpicc")
            : format_text("%s is missing; build or install prof again", part);
    free(part);
    return (struct diagnosis){is_installed, detail};
}

static const struct checkup mpi_checkup = {"MPI", examine_mpi};
REGISTER(checkup, mpi_checkup);
