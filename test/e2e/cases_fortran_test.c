/* The Fortran programs in test/cases. */
#include "test/support/cases.h"
#include "test/support/testing.h"

START_TEST(case_has_exact_counts)
{
    check_case("f_*", (size_t)_i, "FC=gfortran");
}
END_TEST

void add_tests(void)
{
    add_test(case_has_exact_counts, (int)count_cases("f_*"),
             HAVE_CLANG && have_command("gfortran") ? NULL : "needs gfortran and libclang");
}
