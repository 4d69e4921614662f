/* The MPIs that tests run under. */
#pragma once

#include <stddef.h>

#define MPI_PROGRAMS SOURCE_DIR "/test/programs/mpi"

struct test_mpi {
    const char *choice;   /* what makes the wrappers use it, to put before a command */
    const char *launcher; /* to be followed by -n */
    const char *cc, *fc;
    const char *absence; /* why its tests are skipped, or NULL */
};

enum {
    CONFIGURED_MPI,
    OPEN_MPI
};

struct test_mpi test_mpi(int which);

/* Why tests that need MPICH's launcher are skipped, or NULL. */
const char *lacks_mpich(void);
