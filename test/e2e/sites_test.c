/* Loops, call sites, tail calls and selection files, in C and C++. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "test/support/marks.h"
#include "test/support/testing.h"

#define SELECT_C SOURCE_DIR "/test/programs/sites/select.c"

static const char *const compilers[] = {"gcc", "g++", "clang"};

static void check_loop(const struct table *table, int line, char *text)
{
    long entries = strtol(text, &text, 10), trips = strtol(text, NULL, 10);
    struct table events = table_export("events-csv");
    ck_assert_int_eq(table_sum(table, text_of("kind=loop;line=%d", line), "calls"), entries);
    const char *filter = text_of("name=Loop trips: *, line %d;context=", line);
    ck_assert_int_eq(table_sum(&events, filter, "count"), entries);
    ck_assert_int_eq(table_sum(&events, filter, "sum"), trips);
}

START_TEST(outer_loops_are_timed_and_counted)
{
    struct table table = build_both_ways(compilers[_i], "-O2 -fopenmp -Wall -Wextra -Werror",
                                         "--prof-loops", "sites/loops.c");
    check_marks("sites/loops.c", "/* loop ", check_loop, &table);
    ck_assert_int_eq(table_sum(&table, "kind=loop", "calls"), 12);
    struct table events = table_export("events-csv");
    ck_assert_int_eq(table_sum(&events, "name=Loop trips: scale*;context=*Loop*", "min"), 3);
    ck_assert_int_eq(table_sum(&events, "name=Loop trips: scale*;context=*Loop*", "max"), 10);
}
END_TEST

START_TEST(loops_still_vectorise)
{
    save_file("v.c",
              "void f(float *restrict a, float *restrict b, int n) {\n"
              "for (int r = 0; r < n; r++, a += n) for (int i = 0; i < n; i++) a[i] += b[i];\n"
              "for (int i = 0; i < n; i++) b[i] *= 3; }\n");
    RUN("PROF_CC=gcc prof_cc.sh --prof-loops -O3 -S v.c -o probed.s && gcc -O3 -S v.c");
    const char *packed = "grep -E -o '(add|mul)ps|f(add|mul)\\sv[0-9]+.4s' | cut -c1-4 | sort -u";
    const char *plain = RUN("<v.s %s", packed);
    ck_assert_str_ne(plain, "");
    ck_assert_str_eq(RUN("<probed.s %s", packed), plain);
    ASSERT_CONTAINS(RUN("cat probed.s"), "__prof_exit_loop");
}
END_TEST

static void check_site(const struct table *table, int line, char *text)
{
    const char *name = strsep(&text, " ");
    ck_assert_int_eq(
        table_sum(table, text_of("kind=call;name=%s;line=%d;file=*/calls.c", name, line), "calls"),
        atol(text));
}

START_TEST(calls_are_timed_by_site)
{
    struct table table =
        build_both_ways(compilers[_i], "-O2 -Wall -Wextra -Wno-unevaluated-expression",
                        "--prof-calls='lib_*,strtol' --prof-calls=close,div", "sites/calls.c");
    check_marks("sites/calls.c", "/* site ", check_site, &table);
    ck_assert_int_eq(table_sum(&table, "kind=call", "calls"), 13);
    ck_assert_int_eq(table_sum(&table, "name=main", "child_calls"), 10);
}
END_TEST

START_TEST(tail_recursion_needs_no_stack)
{
    struct table table = build_both_ways(compilers[_i], "-O2 -Wall", "", "sites/tail.c");
    ck_assert_int_eq(table_sum(&table, "name=walk*", "calls"), 2000001);
    RUN("PROF_THROTTLE=0 ./app"); /* for exact paths */
    table = table_export("csv");
    ck_assert_int_eq(table_sum(&table, "name=count_down*", "calls"), 2000001);
    ck_assert_int_eq(table_sum(&table, "name=accumulate*", "calls"), 2000001);
    ck_assert_int_eq(table_sum(&table, "name=walk*", "child_calls"), 2000000);
    ck_assert_int_eq(table_sum(&table, "name=odd*", "calls"), 1000000);
    ck_assert_int_eq(table_sum(&table, "name=ackermann*", "child_calls"), 43);
    ck_assert_int_eq(table_sum(&table, "name=main", "child_calls"), 6);
}
END_TEST

START_TEST(tail_calls_through_pointers_need_no_stack)
{
    struct table table = build_both_ways(compilers[_i], "-O2 -Wall", "", "sites/threaded.c");
    ck_assert_int_eq(table_sum(&table, "name=next*", "calls"), 4000012);
    RUN("PROF_THROTTLE=0 ./app"); /* for exact paths */
    table = table_export("csv");
    ck_assert_int_eq(table_sum(&table, "name=add*", "calls"), 2000005);
    ck_assert_int_eq(table_sum(&table, "name=branch*", "calls"), 2000005);
    ck_assert_int_eq(table_sum(&table, "name=next*", "calls"), 4000012);
    ck_assert_int_eq(table_sum(&table, "name=halt*", "calls"), 2);
    ck_assert_int_eq(table_sum(&table, "name=main", "child_calls"), 2);
    ck_assert_double_eq(table_sum(&table, "kind=routine", "child_calls"), 8000024);
}
END_TEST

START_TEST(unbalanced_manual_timers_keep_running)
{
    save_file("t.c", "#include <prof.h>\nvolatile int sink;\n"
                     "void work(void) { for (int i = 0; i < 9; i++) sink = i; }\n"
                     "void tic(void) { prof_start(\"span\"); }\n"
                     "void begin(void) { work(); tic(); }\n"
                     "void end(void) { work(); prof_stop(\"span\"); }\n"
                     "void whole(void) { begin(); work(); end(); }\n"
                     "int main(void) { whole(); work(); }\n");
    ck_assert_str_eq(RUN("prof_cc.sh --prof-all t.c -o app && ./app 2>&1"), "");
    struct table table = table_export("csv");
    ck_assert_int_eq(table_sum(&table, "name=span", "child_calls"), 2);
    ck_assert_uint_eq(table_count(&table, "kind=routine"), 3);
}
END_TEST

static struct table build_selected(const char *compiler, const char *selection)
{
    save_file("select.tau", selection);
    return build_both_ways(compiler, "-O2 -Wall", "--prof-select=select.tau", "sites/select.c");
}

START_TEST(lists_choose_routines)
{
    struct table table =
        build_selected(compilers[_i], "BEGIN_INCLUDE_LIST\nint tiny(int) C\n"
                                      "void sort_#(int *)\n\"#label#\"\nEND_INCLUDE_LIST\n"
                                      "BEGIN_EXCLUDE_LIST\nsort_large\nEND_EXCLUDE_LIST\n");
    ck_assert_uint_eq(table_count(&table, "kind=routine"), 3);
    ck_assert_int_eq(table_sum(&table, "name=tiny*", "calls"), 3);
    ck_assert_int_eq(table_sum(&table, "name=sort_small*", "calls"), 3);
}
END_TEST

START_TEST(commands_place_timers_phases_and_loops)
{
    struct table table = build_selected(
        compilers[_i],
        "BEGIN_INSTRUMENT_SECTION\n"
        "loops file=\"select.c\" routine=\"double multiply(void) C\" level=2\n"
        "dynamic phase name=\"step\" file=\"sel*.c\" line=23 to line=25\n"
        "static timer name = \"sorting\" file = \"select.c\" line = 24 to line = 25\n"
        "timer name=\"product\" file=\"select.c\" line=30 to line=30\n"
        "dynamic timer routine=\"void sort_large(#\"\n"
        "static phase routine=\"label\"\nEND_INSTRUMENT_SECTION\n");
    ck_assert_uint_eq(table_count(&table, "kind=loop"), 2);
    ck_assert_int_eq(table_sum(&table, "kind=loop;line=13", "calls"), 4);
    ck_assert_uint_eq(table_count(&table, "kind=phase;name=step?[0-9]?;calls=1;child_calls=1"), 3);
    ck_assert_int_eq(table_sum(&table, "kind=timer;name=sorting", "child_calls"), 6);
    ck_assert_int_eq(table_sum(&table, "kind=timer;name=product", "child_calls"), 1);
    ck_assert_uint_eq(table_count(&table, "kind=timer;name=sort_large*;calls=1"), 3);
    ck_assert_uint_eq(table_count(&table, "kind=phase;name=label*"), 1);
}
END_TEST

START_TEST(problems_in_a_selection_name_their_line)
{
    save_file("bad.tau", "# first\nBEGIN_INSTRUMENT_SECTION\nloop routine=\"f\"\n");
    struct outcome bad = shell("prof_cc.sh --prof-select=bad.tau -c '" SELECT_C "'");
    ck_assert_int_eq(bad.status, 1);
    ASSERT_CONTAINS(bad.errors, "bad.tau:3: 'loop' is not a command");
    ASSERT_CONTAINS(shell("prof_cc.sh --prof-select=none -c '" SELECT_C "'").errors,
                    "none: cannot read it");
    ck_assert_str_eq(RUN("ls"), "bad.tau\n");

    save_file("odd.tau", "BEGIN_INSTRUMENT_SECTION\nio routine=\"#\"\n"
                         "timer name=\"x\" file=\"select.c\" line=25 to line=30\n"
                         "END_INSTRUMENT_SECTION\n");
    ck_assert_str_eq(
        RUN("prof_cc.sh --prof-select=odd.tau -c '" SELECT_C "' 2>&1"),
        "prof: odd.tau:2: this line is ignored: run with PROF_TRACK_IO=1 instead\n"
        "prof: odd.tau:3: timer \"x\" is left out: its lines are not all in one block\n");
}
END_TEST

START_TEST(exclusions_apply_at_run_time)
{
    save_file("run.tau",
              "BEGIN_EXCLUDE_LIST\r\nvoid sort_#(int *) C\r\nmultiply\r\nEND_EXCLUDE_LIST\r\n");
    RUN("prof_cc.sh --prof-loops '" SELECT_C "' -o app && PROF_SELECT_FILE=run.tau ./app");
    struct table table = table_export("csv");
    ck_assert_uint_eq(table_count(&table, "kind=routine"), 3); /* main, label and tiny */
    ck_assert_uint_eq(table_count(&table, "kind=loop"), 2);

    save_file("run.tau", "BEGIN_INSTRUMENT_SECTION\nloops routine=\"#\"\nEND_INSTRUMENT_SECTION\n"
                         "BEGIN_EXCLUDE_LIST\nint #(int)\nEND_EXCLUDE_LIST\n");
    const char *said = RUN("PROF_SELECT_FILE=run.tau ./app 2>&1");
    ASSERT_CONTAINS(said, "run.tau:2 has no effect at run time");
    ASSERT_CONTAINS(said, "run.tau:5 has no effect at run time");
    ASSERT_CONTAINS(RUN("pprof 2>&1"), "run.tau:2 has no effect at run time");

    save_file("run.tau", "\nBEGIN_EXCLUDE_LIST\n");
    ASSERT_CONTAINS(RUN("PROF_SELECT_FILE=run.tau ./app 2>&1"),
                    "run.tau:2: BEGIN_EXCLUDE_LIST has no");
    table = table_export("csv");
    ck_assert_uint_eq(table_count(&table, "kind=routine"), 6);
}
END_TEST

START_TEST(a_site_that_cannot_be_timed_is_named)
{
    save_file("a.c", "int lib(int), sum;\nvoid f(int n) {\nif (n > 9) goto in;\n"
                     "while (n--) { lib(n); in: sum++; }\n"
                     "#pragma omp atomic\nsum += lib(n);\n}\n"
                     "__attribute__((no_instrument_function)) void g(void) {\nlib(1); }\n");
    save_file("named", "BEGIN_INCLUDE_LIST\nf\ng\nEND_INCLUDE_LIST\n");
    ck_assert_str_eq(RUN("prof_cc.sh --prof-loops --prof-calls=lib --prof-select=named -fopenmp "
                         "-c a.c 2>&1 | cut -d: -f3,4"),
                     "4: this loop is not timed\n6: this call of lib is not timed\n"
                     "8: g is not timed\n9: this call of lib is not timed\n");
}
END_TEST

START_TEST(a_fortran_site_that_cannot_be_timed_is_named)
{
    save_file("a.f90", "subroutine s(n, x)\nreal lib\nx = lib(n)\n"
                       "if (n > 1 .and. lib(n) > 0) call lib2(n)\n"
                       "do while (lib(n) > 0)\nend do\nassign 9 to k\ngo to k\n9 end\n");
    ck_assert_str_eq(RUN("prof_f90.sh --prof-loops '--prof-calls=lib*' -std=legacy -c a.f90 2>&1 | "
                         "cut -d: -f3,4"),
                     "5: this loop is not timed\n4: this call of lib is not timed\n"
                     "5: this call of lib is not timed\n");
}
END_TEST

void add_tests(void)
{
    const char *missing = HAVE_CLANG && have_command("g++") ? NULL : "needs g++ and libclang";
    int count = have_command("clang") ? 3 : 2;
    bool clang_has_openmp =
        !shell("echo 'int main() {}' | clang -fopenmp -x c - -o /dev/null").status;
    add_test(outer_loops_are_timed_and_counted, clang_has_openmp ? 3 : 2, missing);
    add_test(a_site_that_cannot_be_timed_is_named, 1, missing);
    ADD_TEST_IF(*CONFIGURED_FC, a_fortran_site_that_cannot_be_timed_is_named,
                "needs a Fortran compiler");
    add_test(loops_still_vectorise, 1, missing);
    add_test(calls_are_timed_by_site, count, missing);
    add_test(tail_recursion_needs_no_stack, count, missing);
    add_test(tail_calls_through_pointers_need_no_stack, count, missing);
    add_test(unbalanced_manual_timers_keep_running, 1, missing);
    add_test(lists_choose_routines, 2, missing);
    add_test(commands_place_timers_phases_and_loops, count, missing);
    add_test(problems_in_a_selection_name_their_line, 1, missing);
    add_test(exclusions_apply_at_run_time, 1, missing);
}
