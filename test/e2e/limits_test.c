/* Depth, threads, routines and paths beyond what programs usually bring. */
#include <stdlib.h>

#include "test/support/table.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/stress"

static struct outcome run_limits(const char *before, const char *arguments)
{
    RUN("test -f app || prof_cc.sh --prof-all -O1 -pthread -o app " PROGRAMS "/limits.c");
    struct outcome outcome = shell("%s ./app %s", before, arguments);
    ck_assert_str_eq(expect_success(outcome, __FILE__, __LINE__), "done\n");
    ck_assert_str_eq(outcome.errors, "");
    return outcome;
}

START_TEST(deep_recursion_folds_into_two_nodes)
{
    run_limits("ulimit -s 262144;", "deep 1000000");
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=descend", "calls"), 1000000);
    ck_assert_double_eq(table_sum(&table, "name=descend", "child_calls"), 999999);
    ck_assert_str_eq(RUN("pprof --tree | grep -c ' descend'"), "2\n");
}
END_TEST

START_TEST(threads_that_come_and_go_take_bounded_memory)
{
    double few = run_limits("", "threads 1000").peak_memory;
    ck_assert_double_lt(run_limits("", "threads 10000").peak_memory, few + 1e6);
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=descend", "calls"), 20000);
    ck_assert_double_eq(table_sum(&table, "name=(thread)", "calls"), 10000);
    ASSERT_CONTAINS(RUN("pprof"), "10001 threads");
}
END_TEST

START_TEST(ten_thousand_threads_at_once_stay_apart)
{
    run_limits("", "crowd 10000");
    struct table table = table_export("csv");
    ck_assert_uint_eq(table_count(&table, "name=descend;calls=2"), 10000);
}
END_TEST

START_TEST(a_hundred_thousand_routines_are_all_there)
{
    RUN("prof_cc.sh -O1 -I" SOURCE_DIR " --prof-off -o app " PROGRAMS "/many_routines.c && ./app");
    struct table table = table_export("csv");
    ck_assert_uint_eq(table_count(&table, "name=routine*;calls=2"), 100000);
    ASSERT_CONTAINS(RUN("pprof"), "99,976 more rows left out");
}
END_TEST

START_TEST(a_full_tree_folds_and_keeps_counts_exact)
{
    ck_assert_double_lt(run_limits("PROF_TREE_LIMIT=1", "paths").peak_memory, 16e6);
    struct table table = table_export("csv");
    ck_assert_uint_eq(table_count(&table, "name=step?;calls=13700"), 8);
    ck_assert_double_eq(table_sum(&table, "name=permute", "calls"), 109601);
    ASSERT_NEAR(table_sum(&table, "", "exclusive"), table_sum(&table, "kind=root", "inclusive"),
                1e-3);
    ck_assert_double_ge(table_sum(&table, "name=main", "inclusive"),
                        table_sum(&table, "name=[ps][et][re]*", "exclusive"));
    ASSERT_CONTAINS(RUN("pprof"), "paths were folded");
}
END_TEST

void add_tests(void)
{
    const char *reason = HAVE_CLANG ? NULL : "needs libclang";
    long processes = atol(
        shell("awk '/^Max processes/ { print $3 == \"unlimited\" ? 1e9 : $3 }' /proc/self/limits")
            .output);
    add_test(deep_recursion_folds_into_two_nodes, 1, reason);
    add_test(threads_that_come_and_go_take_bounded_memory, 1, reason);
    add_test(ten_thousand_threads_at_once_stay_apart, 1,
             processes > 12000 ? reason : "ulimit -u is too low");
    add_test(a_hundred_thousand_routines_are_all_there, 1, reason);
    add_test(a_full_tree_folds_and_keeps_counts_exact, 1, reason);
}
