/* What measuring adds to a small MPI call, with sizes and the matrix, and to a job's start and end.
 */
#include <stdio.h>

#include "test/support/bench.h"

#define PROGRAMS SOURCE_DIR "/test/programs/mpi"

void run_benchmarks(void)
{
    if (!HAVE_MPI) {
        puts("skipped: prof was built without MPI");
        return;
    }
    must_run("prof_cc.sh -O2 -w " PROGRAMS "/small_calls.c -o calls");
    static const char *const kinds[][2] = {
        {"blocking", "MPI_Bsend or MPI_Recv"},
        {"nonblocking", "MPI_Irecv, MPI_Isend or MPI_Waitall"},
        {"exchange", "MPI_Sendrecv"},
        {"collective", "MPI_Allreduce"},
        {"query", "MPI_Comm_rank"},
    };
    for (size_t i = 0; i < LENGTH(kinds); i++)
        report_in_units(
            text_of("added to %s", kinds[i][1]),
            least_printed(3, text_of(CONFIGURED_MPIEXEC " -n 1 ./calls %s", kinds[i][0])), 2.3);

    must_run("prof_cc.sh -O2 -pthread " PROGRAMS "/job.c -o measured");
    must_run(CONFIGURED_MPICC " -O2 -pthread " PROGRAMS "/job.c -o plain");
    double measured = best_of(10, CONFIGURED_MPIEXEC " -n 2 ./measured").wall;
    double plain = best_of(10, CONFIGURED_MPIEXEC " -n 2 ./plain").wall;
    report_figure("added to the start and end of 2 ranks", 1e3 * (measured - plain), "ms", 0);
}
