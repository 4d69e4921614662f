#include "test/support/mpi.h"

#include <stdlib.h>
#include <string.h>

#include "config.h"
#include "test/support/shell.h"

struct test_mpi test_mpi(int which)
{
    /* Open MPI refuses root, and more ranks than cores. */
    setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", 1);
    setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", 1);
    setenv("OMPI_MCA_rmaps_base_oversubscribe", "1", 1);
    if (which == CONFIGURED_MPI)
        return (struct test_mpi){"", CONFIGURED_MPIEXEC, CONFIGURED_MPICC, CONFIGURED_MPIFC,
                                 HAVE_MPI ? NULL : "prof was built without MPI"};
    return (struct test_mpi){"PROF_CC=mpicc.openmpi PROF_FC=mpif90.openmpi", "mpiexec.openmpi",
                             "mpicc.openmpi", "mpif90.openmpi",
                             have_command("mpicc.openmpi") && have_command("mpiexec.openmpi")
                                 ? NULL
                                 : "Open MPI is not installed"};
}

const char *lacks_mpich(void)
{
    return HAVE_MPI && strstr(shell(CONFIGURED_MPIEXEC " --version").output, "HYDRA")
               ? NULL
               : "the configured launcher is not MPICH's";
}
