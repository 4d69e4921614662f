/* Message sizes, the matrix and waiting, against values worked out from the programs. */
#include <stdlib.h>
#include <string.h>

#include "test/support/mpi.h"
#include "test/support/table.h"
#include "test/support/testing.h"

struct traffic {
    const char *event, *context;
    double count, bytes;
};

static void check_traffic(const struct traffic *expected, size_t count)
{
    struct table table = table_export("events-csv");
    for (size_t i = 0; i < count; i++) {
        const char *filter =
            text_of("name=*%s*;context=%s", expected[i].event, expected[i].context);
        double samples = table_sum(&table, filter, "count"),
               bytes = table_sum(&table, filter, "sum");
        ck_assert_msg(samples == expected[i].count && bytes == expected[i].bytes,
                      "%s: %g messages, %g bytes", filter, samples, bytes);
    }
}

static void check_pair(const char *pairs, int from, int to, int messages, int bytes)
{
    ASSERT_CONTAINS(pairs, text_of("\n %d %d %d %d ", from, to, messages, bytes));
}

static char *pairs_of_ranks(void)
{
    return RUN("pprof --matrix | sed -n '/^PAIRS/,$p' | tr -s ' ' | tr -d ,");
}

static void check_c_traffic(struct test_mpi mpi)
{
    RUN("%s prof_cc.sh --prof-all -w " MPI_PROGRAMS "/traffic.c -o app", mpi.choice);
    RUN("%s -n 4 ./app", mpi.launcher);
    static const struct traffic expected[] = {
        {"sent", "*blocking*", 4, 160},
        {"received", "*blocking*", 4, 160},
        {"size", "*nobody*", 0, 0},
        {"size", "*failing*", 0, 0},
        {"sent", "*completing*", 1400, 142800},
        {"received", "*completing => MPI_Wait", 200, 20400},
        {"received", "*MPI_Waitany", 200, 20400},
        {"received", "*MPI_Waitsome", 200, 20400},
        {"received", "*MPI_Test", 200, 20400},
        {"received", "*MPI_Testany", 200, 20400},
        {"received", "*MPI_Testsome", 200, 20400},
        {"received", "*MPI_Testall", 200, 20400},
        {"sent", "*persistent => MPI_Startall", 12, 336},
        {"received", "*persistent*", 12, 336},
        {"sent", "*derived*", 8, 576},
        {"received", "*derived*", 8, 576},
        {"sent", "", 1433, 156272},
        {"received", "", 1433, 156272},
        {"broadcast", "*between_groups*", 1, 20},
        {"for gather", "*between_groups*", 3, 24},
        {"all-to-all", "*between_groups*", 4, 24},
        {"broadcast", "*collectives*", 4, 96},
        {"for reduce", "*MPI_Reduce", 4, 80},
        {"all-reduce", "*MPI_Allreduce", 4, 96},
        {"all-reduce", "*MPI_Iallreduce", 4, 112},
        {"scan", "", 4, 32},
        {"reduce-scatter", "*MPI_Reduce_scatter", 4, 160},
        {"reduce-scatter", "*_block", 4, 192},
        {"for gather", "*collectives => MPI_Gather", 4, 128},
        {"for gather", "*MPI_Gatherv", 4, 40},
        {"for scatter", "", 4, 40},
        {"all-gather", "*MPI_Allgather", 4, 144},
        {"all-gather", "*MPI_Allgatherv", 4, 40},
        {"all-to-all", "*collectives => MPI_Alltoall", 4, 128},
        {"all-to-all", "*MPI_Alltoallv", 4, 192},
        {"all-to-all", "*MPI_Alltoallw", 4, 192},
        {"all-to-all", "*neighbours*", 4, 120},
        {"for put", "", 1, 64},
        {"for accumulate", "", 1, 4},
        {"for get", "", 1, 32},
        {"Bytes Written", "", 8, 1760},
        {"Bytes Read", "", 4, 640},
    };
    check_traffic(expected, LENGTH(expected));

    char *pairs = pairs_of_ranks();
    for (int rank = 0; rank < 4; rank++) {
        /* An even rank's partner in the second split is the next; an odd one's, the previous. */
        int is_even = rank % 2 == 0, puts = rank == 3, is_got = rank == 2, crosses = rank == 0;
        check_pair(pairs, rank, (rank + 1) % 4, 353 + is_even + 2 * puts,
                   40 + 35700 + 144 + 2000 * is_even + 68 * puts);
        check_pair(pairs, rank, (rank + 2) % 4, 1, 1000);
        check_pair(pairs, rank, (rank + 3) % 4, 3 + !is_even + is_got + crosses,
                   84 + 2000 * !is_even + 32 * is_got + 400 * crosses);
    }

    /* The library's own calls, as in MPI-IO, are not the program's. */
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=MPI_Comm_rank", "calls"), 12);
    ck_assert_double_eq(table_sum(&table, "kind=mpi", "child_calls"), 0);
    char *classes = RUN("pprof --mpi | tr -s ' '");
    ASSERT_CONTAINS(classes, " 80 1.86 kB");
    ASSERT_CONTAINS(classes, " 22 100 B");
    ASSERT_CONTAINS(classes, " 20 2.40 kB");
}

static void check_fortran_traffic(struct test_mpi mpi, int binding)
{
    static const char *const flags[] = {"-DHEADER", "-DMODULE", "-DF08"};
    RUN("%s prof_f90.sh %s " MPI_PROGRAMS "/traffic.F90 -o app %s", mpi.choice, flags[binding],
        *mpi.choice ? "-fallow-argument-mismatch" : "");
    ck_assert_str_eq(RUN("%s -n 2 ./app", mpi.launcher), "backwards\n");
    static const struct traffic expected[] = {
        {"sent", "", 14, 312},
        {"received", "*MPI_Sendrecv", 2, 24},
        {"received", "*MPI_Waitall", 4, 96},
        {"received", "*MPI_Waitany", 4, 96},
        {"received", "*MPI_Waitsome", 4, 96},
        {"all-to-all", "", 2, 48},
    };
    check_traffic(expected, LENGTH(expected));
    check_pair(pairs_of_ranks(), 0, 1, 7, 156);
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=MPI_Waitany", "calls"), 8);
    ck_assert_double_eq(table_sum(&table, "name=MPI_Init_thread", "calls"), 2);
}

START_TEST(c_sizes_are_exact)
{
    check_c_traffic(test_mpi(CONFIGURED_MPI));
}

START_TEST(c_sizes_are_exact_under_open_mpi)
{
    check_c_traffic(test_mpi(OPEN_MPI));
}

START_TEST(fortran_sizes_are_exact)
{
    check_fortran_traffic(test_mpi(CONFIGURED_MPI), _i);
}

START_TEST(fortran_sizes_are_exact_under_open_mpi)
{
    check_fortran_traffic(test_mpi(OPEN_MPI), _i);
}

START_TEST(threads_may_call_at_once)
{
    RUN("prof_cc.sh -pthread -w " MPI_PROGRAMS "/job.c -o app");
    RUN("%s -n 1 ./app threads", test_mpi(CONFIGURED_MPI).launcher);
    static const struct traffic expected[] = {{"sent", "*MPI_Isend", 600, 9600},
                                              {"received", "*MPI_Waitall", 600, 9600}};
    check_traffic(expected, LENGTH(expected));
    check_pair(pairs_of_ranks(), 0, 0, 601, 9604);
}

/* Rank 0 waits four times for 100 ms. */
START_TEST(waiting_is_told_from_transfer)
{
    RUN("prof_cc.sh -pthread -w " MPI_PROGRAMS "/job.c -o app");
    RUN("PROF_MPI_SYNC=%d %s -n 2 ./app uneven", _i, test_mpi(CONFIGURED_MPI).launcher);
    char *report = RUN("pprof --mpi");
    ASSERT_CONTAINS(report, _i ? "measured by barriers" : "estimated from the fastest calls");
    char *row = RUN("pprof --mpi | grep 'MPI_Allreduce in uneven' | tr -s ' '"), *unit;
    double waiting = strtod(row, &unit);
    ck_assert_msg(strncmp(unit, " ms", 3) ? !strncmp(unit, " s", 2) : waiting > 300, "%s", row);
    ASSERT_CONTAINS(row, " 8 1 MPI_Allreduce");
}

START_TEST(calls_from_callbacks_count)
{
    struct test_mpi mpi = test_mpi(_i);
    RUN("%s -O2 " MPI_PROGRAMS "/callbacks.c -o app", mpi.cc);
    RUN("prof run -q --no-sampling %s -n 1 ./app", mpi.launcher);
    struct table table = table_export("csv"), events = table_export("events-csv");
    ck_assert_double_eq(table_sum(&table, "name=MPI_Comm_size", "calls"), 3);
    ck_assert_double_eq(table_sum(&table, "name=MPI_Comm_free", "calls"), 2);
    ck_assert_double_eq(table_sum(&table, "name=MPI_Barrier", "calls"), 1);
    ck_assert_double_eq(table_sum(&table, "kind=mpi", "child_calls"), 5);

    /* MPI_Isendrecv has its true size, or else a name that says that it has not. */
    double exact = table_sum(&events, "name=Message size received*;context=", "sum");
    double bound = table_sum(&events, "name=Buffer size*;context=", "sum");
    ck_assert_double_eq(exact / 3 + bound / 100, table_sum(&table, "name=MPI_Isendrecv", "calls"));
}

void add_tests(void)
{
    const char *no_mpi = test_mpi(CONFIGURED_MPI).absence,
               *no_open_mpi = test_mpi(OPEN_MPI).absence;
    const char *no_fortran = *CONFIGURED_MPIFC ? NULL : "MPI has no Fortran compiler";
    add_test(c_sizes_are_exact, 1, no_mpi);
    add_test(c_sizes_are_exact_under_open_mpi, 1, no_open_mpi);
    add_test(fortran_sizes_are_exact, 3, no_fortran);
    add_test(fortran_sizes_are_exact_under_open_mpi, 3, no_open_mpi ? no_open_mpi : no_fortran);
    add_test(calls_from_callbacks_count, no_open_mpi ? 1 : 2, no_mpi);
    add_test(threads_may_call_at_once, 1, no_mpi);
    add_test(waiting_is_told_from_transfer, 2, no_mpi);
}
