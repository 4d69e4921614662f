/* Times against values that the program measured itself. */
#include <stdlib.h>

#include "test/support/table.h"
#include "test/support/testing.h"

static double printed[3];

static struct table measure(const char *settings, const char *mode)
{
    RUN("prof_cc.sh --prof-all -O2 -o app " SOURCE_DIR "/test/programs/runtime/timing.c");
    struct outcome outcome = shell("%s ./app %s", settings, mode);
    ck_assert_str_eq(outcome.errors, "");
    for (size_t i = 0; i < LENGTH(printed); i++)
        printed[i] = strtod(outcome.output, &outcome.output);
    return table_export("csv");
}

static void assert_exclusive_adds_up(const struct table *table)
{
    ASSERT_NEAR(table_sum(table, "", "exclusive"), table_sum(table, "kind=root", "inclusive"),
                1e-4);
}

START_TEST(timed_routines_are_within_five_percent)
{
    struct table table = measure("", "timed");
    ASSERT_NEAR(table_sum(&table, "name=nap", "exclusive"), printed[0], 0.05);
    ASSERT_NEAR(table_sum(&table, "name=heavy", "exclusive"), printed[1], 0.05);
    ASSERT_NEAR(table_sum(&table, "name=light", "inclusive"), printed[2], 0.05);
    ck_assert_uint_eq(table_count(&table, "estimated=1"), 0);
    ck_assert_double_eq(table_sum(&table, "name=main", "child_calls"), 3);
    assert_exclusive_adds_up(&table);
}
END_TEST

START_TEST(hot_routines_are_counted_exactly_and_estimated)
{
    struct table table = measure("", "hot");
    ck_assert_double_eq(table_sum(&table, "name=heavy;estimated=1", "calls"), 6000000);
    ck_assert_double_eq(table_sum(&table, "name=light;estimated=1", "calls"), 6000000);
    ck_assert_double_eq(table_sum(&table, "name=main", "child_calls"), 12000000);
    assert_exclusive_adds_up(&table);
    double share =
        table_sum(&table, "name=light", "exclusive") / table_sum(&table, "name=main", "inclusive");
    ASSERT_NEAR(share, 0.25, 0.15);
    ASSERT_CONTAINS(RUN("pprof"), "heavy [estimated]");
}
END_TEST

START_TEST(a_hot_routine_that_turns_slow_is_blamed)
{
    struct table table = measure("", "turns-slow");
    ck_assert_double_eq(table_sum(&table, "name=sometimes_slow;estimated=1", "calls"), 1000010);
    ASSERT_NEAR(table_sum(&table, "name=sometimes_slow", "exclusive"), printed[0], 0.15);
    ASSERT_NEAR(table_sum(&table, "name=main", "exclusive"), printed[1], 0.15);
}
END_TEST

START_TEST(without_the_throttle_every_call_is_timed)
{
    struct table table = measure("PROF_THROTTLE=0", "turns-slow");
    ck_assert_uint_eq(table_count(&table, "estimated=1"), 0);
    ck_assert_double_eq(table_sum(&table, "name=sometimes_slow", "calls"), 1000010);
    ck_assert_double_gt(table_sum(&table, "name=sometimes_slow", "exclusive"), printed[0]);
}
END_TEST

START_TEST(only_the_outermost_call_of_a_recursion_is_inclusive)
{
    struct table table = measure("", "recursion");
    double outer = table_sum(&table, "name=ping", "inclusive"),
           inner = table_sum(&table, "name=pong", "inclusive");
    ASSERT_NEAR(outer, printed[0], 0.05);
    ck_assert_double_ge(inner, 4 * 0.020);
    ck_assert_double_le(inner, outer - 0.020);
    ck_assert_double_eq(table_sum(&table, "name=ping", "calls"), 5);
    ck_assert_double_eq(table_sum(&table, "name=ping", "child_calls"), 9);
    ck_assert_double_eq(table_sum(&table, "name=pong", "child_calls"), 4);
}
END_TEST

START_TEST(longjmp_and_exit_leave_the_tree_right)
{
    struct table table = measure("", "jump");
    ASSERT_NEAR(table_sum(&table, "name=main", "exclusive"), printed[0], 0.05);
    ck_assert_double_ge(table_sum(&table, "name=climb", "inclusive"), 0.05);
    ck_assert_double_ge(table_sum(&table, "name=quit", "inclusive"), 0.05);
    ck_assert_double_eq(table_sum(&table, "name=main", "child_calls"), 3);
    ck_assert_double_eq(table_sum(&table, "name=leap", "child_calls"), 1);
    assert_exclusive_adds_up(&table);
}
END_TEST

/* The inlined probe needs an optimising compiler and the usual assembler syntax. */
START_TEST(code_that_cannot_take_the_inlined_probe_still_gets_one)
{
    save_file("main.c", "#pragma GCC optimize(\"O0\")\n"
                        "static void wait(void) { for (int i = 0; i < 9; i++); }\n"
                        "int main(void) { wait(); wait(); }\n");
    ck_assert_str_eq(shell("PROF_CC=gcc prof_cc.sh -O2 main.c && ./a.out").errors, "");
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=wait;line=2", "calls"), 2);
}
END_TEST

START_TEST(a_child_of_vfork_leaves_the_path_as_it_was)
{
    save_file("main.c", "#include <unistd.h>\n"
                        "static void leave(void) { _exit(0); }\n"
                        "static void later(void) { usleep(1); }\n"
                        "int main(void) { if (!vfork()) leave(); later(); }\n");
    RUN("prof_cc.sh --prof-all -O2 main.c && ./a.out");
    ASSERT_CONTAINS(RUN("pprof --callers later"), " 1  main");
}
END_TEST

START_TEST(an_inline_fast_path_is_counted_and_its_slow_path_is_timed)
{
    save_file("main.c",
              "#include <unistd.h>\n"
              "static void grow(void) { usleep(1); }\n"
              "static inline void push(int full) { if (full) grow(); }\n"
              "static inline void rest(int tired) { if (tired) usleep(1); }\n"
              "static inline int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
              "int main(void) { push(1); rest(1); return fib(0); }\n");
    RUN("prof_cc.sh -O2 main.c && ./a.out");
    struct table table = table_export("csv");
    ck_assert_uint_eq(table_count(&table, "kind=routine;calls=1"), 5);
    ck_assert_uint_eq(table_count(&table, "name=push;estimated=1"), 1);
    ck_assert_uint_eq(table_count(&table, "name=rest;estimated=1"), 1);
    ck_assert_uint_eq(table_count(&table, "kind=routine;estimated=1"), 2);
}
END_TEST

void add_tests(void)
{
    const TTest *tests[] = {timed_routines_are_within_five_percent,
                            hot_routines_are_counted_exactly_and_estimated,
                            a_hot_routine_that_turns_slow_is_blamed,
                            without_the_throttle_every_call_is_timed,
                            only_the_outermost_call_of_a_recursion_is_inclusive,
                            longjmp_and_exit_leave_the_tree_right,
                            code_that_cannot_take_the_inlined_probe_still_gets_one,
                            a_child_of_vfork_leaves_the_path_as_it_was,
                            an_inline_fast_path_is_counted_and_its_slow_path_is_timed};
    for (size_t i = 0; i < LENGTH(tests); i++)
        ADD_TEST_IF(HAVE_CLANG, tests[i], "needs libclang");
}
