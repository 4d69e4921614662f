/* The MPI cases, in every binding, under the configured MPI and under Open MPI. */
#include <stdlib.h>
#include <string.h>

#include "test/support/cases.h"
#include "test/support/mpi.h"
#include "test/support/table.h"
#include "test/support/testing.h"

START_TEST(cases_match_plain_builds)
{
    check_case("mpi_*", (size_t)_i, "");
}

START_TEST(open_mpi_gives_the_same_counts)
{
    struct test_mpi mpi = test_mpi(OPEN_MPI);
    RUN("cp -r \"$(ls -d " SOURCE_DIR "/test/cases/mpi_* | sed -n %dp)\"/* .", _i + 1);
    RUN("%s PROF_OPTIONS=--prof-all make CC=prof_cc.sh FC=prof_f90.sh", mpi.choice);
    RUN("%s -n 2 ./app", mpi.launcher);
    struct table table = table_export("csv");
    char *lines = RUN("grep ^MPI_ calls");
    long all = 0;
    for (char *line; (line = strsep(&lines, "\n")) && *line; all += atol(line)) {
        const char *name = strsep(&line, "\t");
        ck_assert_double_eq(table_sum(&table, text_of("name=%s", name), "calls"), atof(line));
    }
    ck_assert_double_eq(table_sum(&table, "kind=mpi", "calls"), (double)all);
}

void add_tests(void)
{
    int count = (int)count_cases("mpi_*");
    add_test(cases_match_plain_builds, count, test_mpi(CONFIGURED_MPI).absence);
    add_test(open_mpi_gives_the_same_counts, count, test_mpi(OPEN_MPI).absence);
}
