/* The C++ programs in test/cases. */
#include "test/support/cases.h"
#include "test/support/testing.h"

START_TEST(case_has_exact_counts)
{
    check_case("cxx_*", (size_t)_i, "CXX=g++");
}
END_TEST

START_TEST(case_has_exact_counts_with_clang)
{
    check_case("cxx_*", (size_t)_i, "CXX=clang++");
}
END_TEST

void add_tests(void)
{
    int count = (int)count_cases("cxx_*");
    add_test(case_has_exact_counts, count,
             HAVE_CLANG && have_command("g++") ? NULL : "needs g++ and libclang");
    add_test(case_has_exact_counts_with_clang, count,
             HAVE_CLANG && have_command("clang++") ? NULL : "needs clang++ and libclang");
}
