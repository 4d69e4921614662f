/* The MPI cases, in every binding, under the configured MPI and under Open MPI. */
#include <stdlib.h>

#include "test/support/cases.h"
#include "test/support/testing.h"

START_TEST(cases_match_plain_builds)
{
    check_case("mpi_*", (size_t)_i, "");
}

void add_tests(void)
{
    add_test(cases_match_plain_builds, (int)count_cases("mpi_*"), HAVE_MPI ? NULL : "no MPI");
}
