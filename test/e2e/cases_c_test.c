/* The C programs in test/cases. */
#include "test/support/cases.h"
#include "test/support/testing.h"

/* All but c_gnu_only, which clang rejects. */
#define PORTABLE_CASES "c_[!g]*"

START_TEST(case_has_exact_counts)
{
    check_case("c_*", (size_t)_i, "CC=gcc");
}
END_TEST

START_TEST(case_has_exact_counts_with_clang)
{
    check_case(PORTABLE_CASES, (size_t)_i, "CC=clang");
}
END_TEST

void add_tests(void)
{
    add_test(case_has_exact_counts, (int)count_cases("c_*"), HAVE_CLANG ? NULL : "needs libclang");
    add_test(case_has_exact_counts_with_clang, (int)count_cases(PORTABLE_CASES),
             HAVE_CLANG && have_command("clang") ? NULL : "needs clang and libclang");
}
