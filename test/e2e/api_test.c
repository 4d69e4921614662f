/* The API in each language, and phase profiles. */
#include <math.h>
#include <string.h>

#include "test/support/table.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/api/"

static void check_calls(const struct table *profile, const char *name, double calls)
{
    double found = table_sum(profile, text_of("name=%s", name), "calls");
    ck_assert_msg(found == calls, "%s has %g calls, not %g", name, found, calls);
}

static void check_event(const struct table *events, const char *name, const double figures[6])
{
    static const char *const columns[] = {"count", "min", "max", "mean", "stddev", "sum"};
    for (size_t i = 0; i < LENGTH(columns); i++) {
        double found = table_sum(events, text_of("name=%s;context=", name), columns[i]);
        ck_assert_msg(fabs(found - figures[i]) < 1e-9, "%s of %s is %.17g, not %.17g", columns[i],
                      name, found, figures[i]);
    }
}

/* The values 1, 2, 3 and 4, which most of the programs record. */
static void check_values(void)
{
    struct table events = table_export("events-csv");
    check_event(&events, "value", (double[]){4, 1, 4, 2.5, sqrt(1.25), 10});
}

/* A region holds its own sleeps, and none of the others. Both bounds hold under any load. */
static void check_time(const struct table *profile, const char *name, double inside, double outside)
{
    double time = table_sum(profile, text_of("name=%s", name), "inclusive");
    double whole = table_sum(profile, "kind=root", "inclusive");
    ck_assert_msg(time > 0.99 * inside && whole - time > 0.99 * outside, "%s took %g s of %g", name,
                  time, whole);
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

START_TEST(events_and_timers_are_exact_in_c)
{
    RUN("prof_cc.sh -O2 -std=c89 -pedantic -Wall -Werror -pthread " PROGRAMS "events.c");
    struct outcome outcome = shell("./a.out");
    ck_assert_str_eq(outcome.output, "done\n");
    ck_assert_str_eq(outcome.errors, "");
    struct table events = table_export("events-csv"), profile = table_export("csv");
    check_event(&events, "plain", (double[]){8, 2, 9, 5, 2, 40});
    check_event(&events, "offset", (double[]){8, 1e12 + 2, 1e12 + 9, 1e12 + 5, 2, 8e12 + 40});
    check_event(&events, "negative", (double[]){8, -9, -2, -5, 2, -40});
    ck_assert_double_eq(table_sum(&events, "name=size;context=", "sum"), 46);
    ck_assert_double_eq(table_sum(&events, "name=size;context=main => outer => note", "sum"), 30);
    ck_assert_uint_eq(table_count(&events, "name=count;sum=5000050000"), 4);
    check_calls(&profile, "shared", 400000);
    check_calls(&profile, "inner", 400000);
    check_calls(&profile, "buffer 1", 3);
    check_calls(&profile, "multiply", 6);
    check_calls(&profile, "multiply ?n = 64?", 4);
    check_calls(&profile, "split ?i = 999?", 1);
    check_calls(&profile, "split ?i = other?", 4000);
    check_calls(&profile, "paused", 0);
    ASSERT_CONTAINS(RUN("pprof --metadata | grep mesh"), "fine");
}
END_TEST

START_TEST(wrong_stops_are_reported_once_and_spoil_nothing)
{
    RUN("prof_cc.sh -O1 " PROGRAMS "misuse.c");
    struct outcome outcome = shell("./a.out");
    ck_assert_int_eq(outcome.status, 0);
    ck_assert_str_eq(outcome.output, "done\n");
    static const char *const names[] = {"'first'", "'doubled'", "'slove'", "'residual'"};
    for (size_t i = 0; i < LENGTH(names); i++)
        ck_assert_msg(occurrences(outcome.errors, names[i]) == 1, "%s", outcome.errors);
    ASSERT_LACKS(outcome.errors, "'setup'");
    ASSERT_LACKS(outcome.errors, "'deep'");
    ck_assert_double_lt(outcome.peak_memory, 100e6);
    struct table profile = table_export("csv"), events = table_export("events-csv");
    check_calls(&profile, "first", 2);
    check_calls(&profile, "second", 2);
    check_calls(&profile, "deep", 20001);
    check_calls(&profile, "solve", 3000000);
    check_calls(&profile, "pass_down", 1);
    check_time(&profile, "all", 0.2, 0);
    check_time(&profile, "first", 0.06, 0.14);
    check_time(&profile, "second", 0.1, 0.1);
    check_time(&profile, "setup", 0.02, 0.18);
    check_time(&profile, "inner", 0, 0.2);
    check_time(&profile, "pass_down", 0.06, 0.14);
    check_event(&events, "residual", (double[]){1, 1, 1, 1, 0, 1});
}
END_TEST

START_TEST(hot_helpers_may_start_stop_and_split)
{
    RUN("prof_cc.sh -O1 " PROGRAMS "helpers.c");
    ck_assert_uint_eq(occurrences(shell("./a.out").errors, "'carried' was started in 'begin'"), 1);
    struct table profile = table_export("csv");
    check_calls(&profile, "carried", 100002);
    check_calls(&profile, "end", 100002);
    check_time(&profile, "carried", 0.04, 0.04);
    check_time(&profile, "split ?n = 1?", 0.04, 0.04);
}
END_TEST

START_TEST(each_phase_has_a_flat_profile)
{
    RUN("prof_cc.sh -O2 " PROGRAMS "phases.c && ./a.out");
    struct table profile = table_export("csv");
    check_time(&profile, "setup", 0.01, 0.1);
    check_time(&profile, "solve", 0.1, 0.01);
    for (int i = 0; i < 4; i++)
        check_time(&profile, text_of("step?%d?", i), 0.01 * (i + 1), 0.1 - 0.01 * i);
    char *report = RUN("pprof --phases");
    ASSERT_CONTAINS(report, "PHASE main => solve => step, all iterations");
    ASSERT_CONTAINS(report, "step[3]\n");
    static const char *const kernel_calls[][2] = {
        {"setup", "1\n"}, {"step", "8\n"}, {"step[2]", "2\n"}, {"solve", ""}};
    for (size_t i = 0; i < LENGTH(kernel_calls); i++)
        ck_assert_str_eq(
            RUN("pprof --phase '%s' | awk '/kernel/ { print $4 }'", kernel_calls[i][0]),
            kernel_calls[i][1]);
    ASSERT_CONTAINS(shell("pprof --phase absent").errors, "no phase 'absent'");
}
END_TEST

START_TEST(a_million_iterations_take_little_memory)
{
    RUN("prof_cc.sh -O2 " PROGRAMS "iterations.c");
    struct outcome outcome = shell("./a.out");
    ck_assert_str_eq(outcome.errors, "");
    ck_assert_double_lt(outcome.peak_memory, 30e6);
    struct table profile = table_export("csv");
    check_calls(&profile, "step*", 1e6);
    check_calls(&profile, "cycle*", 1e6);
    check_calls(&profile, "kernel", 1e6);
    check_calls(&profile, "step?99?", 1);
    check_calls(&profile, "step?990000-999999?", 1e4);
    ck_assert_uint_lt(occurrences(RUN("pprof --phases"), "\n"), 150);
}
END_TEST

START_TEST(guards_end_with_their_scopes)
{
    RUN("prof_cxx.sh %s -std=c++98 -pedantic -Wall -Werror " PROGRAMS "guards.cpp",
        _i ? "-O2" : "-O0 --prof-all");
    ck_assert_str_eq(shell("./a.out").errors, "");
    struct table profile = table_export("csv");
    check_calls(&profile, "guarded", 4);
    check_time(&profile, "trials", 0.02, 0.02);
    check_time(&profile, "named", 0.02, 0.02);
    check_values();
}
END_TEST

static void check_module(const char *command)
{
    RUN("%s " PROGRAMS "module.f90", command);
    ck_assert_str_eq(shell("./a.out").errors, "");
    struct table profile = table_export("csv"), events = table_export("events-csv");
    check_calls(&profile, "padded", 3);
    check_calls(&profile, "handle ?n = 2?", 1);
    check_calls(&profile, "step?2?", 1);
    check_values();
    ck_assert_double_eq(table_sum(&events, "name=here;context=with_module", "sum"), 5);
}

START_TEST(the_fortran_module_works)
{
    check_module(_i ? "prof_f90.sh -O2 -std=f95 -Wall -Werror"
                    : "prof_f90.sh -fdefault-integer-8 -fsecond-underscore");
}
END_TEST

static const char *flang(void)
{
    char *path = shell("IFS=:; for d in $PATH; do ls $d/flang-new* $d/flang; done").output;
    return *path ? strtok(path, "\n") : NULL;
}

START_TEST(the_fortran_module_works_with_flang)
{
    check_module(text_of("PROF_FC=%s prof_f90.sh", flang()));
}
END_TEST

START_TEST(fortran_77_calls_work_by_either_name)
{
    RUN("prof_f77.sh " PROGRAMS "classic.f");
    ck_assert_str_eq(shell("./a.out").errors, "");
    struct table profile = table_export("csv");
    check_calls(&profile, "tau timer", 3);
    check_calls(&profile, "handle", 3);
    check_calls(&profile, "step?1?", 1);
    check_values();
}
END_TEST

START_TEST(tau_macros_work)
{
    RUN("%s -Wall -Wextra -Werror " PROGRAMS "tau_macros.c",
        _i ? "prof_cxx.sh -x c++" : "prof_cc.sh");
    ck_assert_str_eq(shell("./a.out").errors, "");
    struct table profile = table_export("csv");
    check_calls(&profile, "kernel void (int)", 4);
    check_calls(&profile, "Iteration 3", 1);
    check_calls(&profile, "global", 1);
    check_calls(&profile, "scoped", _i);
    check_values();
    ASSERT_CONTAINS(RUN("pprof --phases"), "Iteration (dynamic)");
}
END_TEST

START_TEST(a_dump_survives_a_kill)
{
    save_file("dump.c", "#include <prof.h>\n#include <signal.h>\n"
                        "int main(void) { prof_start(\"open\"); prof_event(\"e\", 7);\n"
                        "prof_dump(); raise(SIGKILL); }\n");
    RUN("prof_cc.sh dump.c && ! ./a.out");
    struct table profile = table_export("csv"), events = table_export("events-csv");
    check_calls(&profile, "open", 1);
    check_event(&events, "e", (double[]){1, 7, 7, 7, 0, 7});
}
END_TEST

START_TEST(the_users_own_names_win)
{
    save_file("own.c", "#include <stdio.h>\nvoid prof_start(int n) { printf(\"%d\", n); }\n"
                       "int main(void) { prof_start(7); }\n");
    ck_assert_str_eq(RUN("prof_cc.sh -static own.c && ./a.out"), "7");
    save_file("prof.f90", "module prof\ninteger :: own = 8\nend module\n");
    save_file("own.f90", "use prof\nprint '(i1)', own\nend\n");
    if (*CONFIGURED_FC)
        ck_assert_str_eq(RUN("mkdir m && prof_f90.sh -Jm prof.f90 own.f90 && ./a.out"), "8\n");
}
END_TEST

void add_tests(void)
{
    const char *no_c = HAVE_CLANG ? NULL : "needs libclang";
    const char *no_fortran = *CONFIGURED_FC ? NULL : "needs a Fortran compiler";
    add_test(events_and_timers_are_exact_in_c, 1, no_c);
    add_test(wrong_stops_are_reported_once_and_spoil_nothing, 1, no_c);
    add_test(hot_helpers_may_start_stop_and_split, 1, no_c);
    add_test(each_phase_has_a_flat_profile, 1, no_c);
    ADD_TEST(a_million_iterations_take_little_memory);
    ADD_LOOP_TEST(guards_end_with_their_scopes, 2);
    add_test(the_fortran_module_works, 2, no_fortran);
    ADD_TEST_IF(flang(), the_fortran_module_works_with_flang, "needs flang");
    add_test(fortran_77_calls_work_by_either_name, 1, no_fortran);
    ADD_LOOP_TEST(tau_macros_work, 2);
    ADD_TEST(a_dump_survives_a_kill);
    ADD_TEST(the_users_own_names_win);
}
