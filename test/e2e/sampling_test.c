/* Sampling, on programs with and without probes. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "test/support/counters.h"
#include "test/support/table.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/sampling"

static void build(const char *compiler, const char *source)
{
    RUN("%s -O2 -g -o app " PROGRAMS "/%s -pthread -ldl", compiler, source);
}

/* What to put before a command so that it has perf events, if the machine does, or has none. */
static const char *events(int are_denied)
{
    if (!are_denied)
        return "";
    RUN("gcc -o without_perf " PROGRAMS "/without_perf.c");
    return shell("./without_perf true").status ? "" : "./without_perf";
}

static double inclusive(const struct table *table, const char *name)
{
    return table_sum(table, text_of("name=%s", name), "inclusive");
}

/* Shares of the wall time move when the machine is busy, so the bounds are those of CPU time. */
static void assert_took(const char *name, double least)
{
    struct table table = table_export("csv");
    ck_assert_msg(inclusive(&table, name) > least, "%s took %g s, not over %g:\n%s", name,
                  inclusive(&table, name), least, RUN("pprof --tree"));
}

static void assert_sums_hold(const struct table *table)
{
    ASSERT_NEAR(table_sum(table, "name=*", "exclusive"), table_sum(table, "kind=root", "inclusive"),
                1e-6);
}

START_TEST(unmodified_program_gets_shares_paths_and_lines)
{
    build("gcc -fomit-frame-pointer", "shares.c");
    RUN("%s prof run -q ./app long", events(_i));
    struct table table = table_export("csv");
    ASSERT_NEAR(inclusive(&table, "heavy") / inclusive(&table, "light"), 3.0, 0.25);
    assert_sums_hold(&table);
    ASSERT_NEAR(inclusive(&table, "main"), inclusive(&table, "(program)"), 0.15);
    ASSERT_NEAR(inclusive(&table, "inlined_work"), inclusive(&table, "heavy"), 0.15);
    ck_assert_uint_eq(table_count(&table, "kind=sample;estimated=0"), 0);
    ck_assert_uint_eq(table_count(&table, "name=heavy;file=*/shares.c;line=19"), 1);
    ASSERT_CONTAINS(RUN("prof export --format folded"), "main;solve;heavy;inlined_work ");
    ASSERT_CONTAINS(RUN("pprof --lines | grep 'the hot line'"), "%");
    ASSERT_CONTAINS(RUN("pprof --samples | grep -m1 ' app '"), "heavy");
}
END_TEST

START_TEST(sleep_is_charged_to_its_callers)
{
    RUN("gcc %s -g -o app " PROGRAMS "/shares.c && prof run -q ./app", _i ? "-O0" : "-O2");
    struct table table = table_export("csv");
    ASSERT_NEAR(inclusive(&table, "(blocked)"), 0.2, 0.5);
    ASSERT_CONTAINS(RUN("prof export --format folded"), "main;solve;nap;nanosleep;(blocked) ");
}
END_TEST

START_TEST(time_in_the_kernel_is_charged_to_its_caller)
{
    RUN("%s prof run -q dd if=/dev/urandom of=/dev/null bs=1M count=60", events(_i));
    struct table table = table_export("csv");
    ck_assert_double_gt(inclusive(&table, "(kernel)"), 0.5 * inclusive(&table, "(program)"));
    ASSERT_CONTAINS(RUN("prof export --format folded"), ";read;(kernel) ");
}
END_TEST

START_TEST(samples_go_under_probes_and_nothing_is_counted_twice)
{
    save_file("main.c", "void work(void);\n"
                        "void solve(void) { for (int i = 0; i < 2; i++) work(); }\n"
                        "int main(void) { solve(); }\n");
    RUN("gcc -O2 -g -shared -fPIC -DNAME=in_library -o libwork.so " PROGRAMS "/plugin.c");
    RUN("prof_cc.sh -O2 main.c ./libwork.so -o app && prof run -q ./app");
    ASSERT_CONTAINS(RUN("pprof --lines"), "was not sampled");
    RUN("PROF_SAMPLING=1 ./app");
    struct table table = table_export("csv");
    assert_sums_hold(&table);
    ck_assert_uint_eq(table_count(&table, "name=solve"), 1);
    ck_assert_uint_eq(table_count(&table, "name=main"), 1);
    ck_assert_double_eq(table_sum(&table, "name=solve", "calls"), 1);
    ASSERT_CONTAINS(RUN("prof export --format folded"), "main;solve;work;in_library ");
}
END_TEST

static const char *const awkward[] = {"sleeps",       "takes_locks",   "blocks_signals",
                                      "uses_signals", "closes_files",  "cancels",
                                      "forks",        "handles_signal"};

START_TEST(awkward_program_is_unharmed_and_sampled)
{
    const char *name = awkward[_i / 2];
    build("gcc", "awkward.c");
    ck_assert_str_eq(RUN("%s prof run -q --sampling-rate 5000 ./app %s", events(_i % 2), name),
                     "ok\n");
    assert_took(name, 0.08);
}
END_TEST

START_TEST(thread_without_probes_is_found)
{
    RUN("gcc -O2 -g -c " PROGRAMS "/awkward.c && gcc awkward.o -o app -pthread -ldl "
        "-Wl,--no-as-needed " BUILD_DIR "/lib/libprof.so -Wl,-rpath," BUILD_DIR "/lib");
    RUN("PROF_SAMPLING=1 ./app blocks_signals");
    struct table table = table_export("csv");
    ck_assert_double_gt(table_sum(&table, "name=blocks_signals;thread=1", "inclusive"), 0.08);
    assert_sums_hold(&table);
}
END_TEST

START_TEST(recursion_and_a_full_tree_keep_exclusive_times)
{
    build("gcc", "awkward.c");
    RUN("prof run -q --sampling-rate 2000 --tree-limit %s ./app branches", _i ? "0.02" : "256");
    struct table table = table_export("csv");
    assert_sums_hold(&table);
    ck_assert_double_gt(inclusive(&table, "branches"),
                        (_i ? 0.3 : 0.8) * inclusive(&table, "(program)"));
    ck_assert_double_le(inclusive(&table, "branches"), inclusive(&table, "(program)"));
    ck_assert_int_lt(strtol(RUN("cat prof-runs/*/*.prof | wc -c"), NULL, 10), 30000);
}
END_TEST

START_TEST(libraries_at_one_address_keep_their_names)
{
    RUN("for name in red blue; do gcc -O2 -shared -fPIC -DNAME=$name -o $name.so " PROGRAMS
        "/plugin.c || exit; done");
    build("gcc", "plugin.c");
    RUN("prof run -q ./app ./red.so ./blue.so");
    assert_took("red", 0.06);
    assert_took("blue", 0.06);
}
END_TEST

START_TEST(cxx_names_read_as_in_the_source)
{
    build("g++", "grid.cpp");
    RUN("prof run -q ./app");
    assert_took("mesh::Grid::refine<double>(int)", 0.08);
}
END_TEST

START_TEST(fortran_names_read_as_in_the_source)
{
    RUN("gfortran -O1 -fno-inline %s -o app " PROGRAMS "/heat.f90", _i ? "-g" : "");
    RUN("prof run -q ./app");
    ASSERT_CONTAINS(RUN("prof export --format folded"),
                    _i ? "rod;march;heat::step " : ";march;heat::step ");
}
END_TEST

START_TEST(openmp_time_is_within_its_callers)
{
    build("gcc -fopenmp", "team.c");
    RUN("prof run -q ./app");
    struct table table = table_export("csv");
    assert_sums_hold(&table);
    ASSERT_NEAR(table_sum(&table, "name=sweep;thread=0", "inclusive"),
                table_sum(&table, "kind=root;thread=0", "inclusive"), 0.25);
    ck_assert_double_gt(table_sum(&table, "name=kernel;thread=1", "exclusive"), 0.05);
    ck_assert_double_ge(table_sum(&table, "name=main;thread=1", "inclusive"),
                        0.99 * table_sum(&table, "name=kernel;thread=1", "exclusive"));
    ck_assert_str_eq(RUN("prof export --format folded | awk '/^omp parallel/ && $NF > 0'"), "");
}
END_TEST

START_TEST(a_body_that_calls_openmp_keeps_its_routines)
{
    build("gcc -fopenmp", "timed_team.c");
    RUN("prof run -q ./app");
    struct table table = table_export("csv");
    ck_assert_double_gt(table_sum(&table, "name=spin;thread=1", "inclusive"), 0.15);
}
END_TEST

START_TEST(counters_follow_the_samples)
{
    build("gcc", "shares.c");
    RUN("prof run -q --metrics TIME:CPU_TIME:perf::TASK-CLOCK ./app");
    struct table table = table_export("csv");
    double whole = table_sum(&table, "kind=root;metric=perf::TASK-CLOCK", "inclusive");
    ck_assert_double_gt(table_sum(&table, "name=heavy;metric=perf::TASK-CLOCK", "inclusive"),
                        0.4 * whole);
    ASSERT_NEAR(table_sum(&table, "metric=perf::TASK-CLOCK", "exclusive"), whole, 1e-4);
    ck_assert_double_eq(table_sum(&table, "name=(blocked);metric=perf::TASK-CLOCK", "inclusive"),
                        0);
}
END_TEST

START_TEST(reading_counters_is_not_blamed_on_the_program)
{
    save_file("app.c",
              "#include <prof.h>\n#include <time.h>\n"
              "int main(void) { while (clock() < CLOCKS_PER_SEC / 4)\n"
              "for (int i = 0; i < 999; i++) { prof_start(\"t\"); prof_stop(\"t\"); } }\n");
    RUN("prof_cc.sh --prof-off -O2 app.c -o app && "
        "prof run -q --sampling --no-throttle --metrics TIME:CPU_TIME:perf::PAGE-FAULTS ./app");
    struct table table = table_export("csv");
    ck_assert_double_gt(table_sum(&table, "name=(measurement)", "inclusive"), 0);
    ck_assert_uint_eq(table_count(&table, "name=syscall"), 0);
    ASSERT_LACKS(RUN("pprof --samples -n 0"), "syscall");
}
END_TEST

START_TEST(diff_matches_sampled_routines_with_probed_ones)
{
    save_file("app.cpp", "#include <ctime>\ntypedef struct grid_tag {} grid;\n"
                         "void solve(grid *) { while (clock() < CLOCKS_PER_SEC / 10) "
                         "for (volatile int i = 0; i < 99999;) i = i + 1; }\n"
                         "int main() { solve(0); }\n");
    RUN("prof_cxx.sh app.cpp -o probed && ./probed && g++ -g app.cpp -o app && prof run -q ./app");
    ck_assert_str_eq(
        RUN("prof diff | grep ' solve([^=]*$' | grep -c ' gone \\| new \\|calls:' || :"), "0\n");
    ASSERT_CONTAINS(shell("prof diff --fail-over 9999 --routine solve").errors, "the gate passed");
}
END_TEST

START_TEST(generated_code_is_named_by_its_map)
{
    build("gcc", "generated.c");
    RUN("rm $(prof run -q ./app)");
    assert_took("JS:*count down", 0.06);
}
END_TEST

START_TEST(names_outlive_the_binary_or_their_loss_is_told)
{
    const char *flags = _i ? "gcc -Wl,--build-id=none" : "gcc -Wl,--build-id";
    build(flags, "generated.c");
    RUN("%s -O2 -g -o app " PROGRAMS "/shares.c && prof run -q ./app", flags);
    build(flags, "plugin.c");
    assert_took("heavy", 0.15);
    RUN("rm prof-runs/*/code-names");
    struct outcome outcome = shell("pprof -l");
    ASSERT_CONTAINS(outcome.errors, "app has been rebuilt since the run");
    ASSERT_LACKS(outcome.output, "main");
    ASSERT_CONTAINS(shell("rm app; pprof").errors, "app no longer exists");
}
END_TEST

START_TEST(unprobed_routines_are_listed)
{
    save_file("main.cc", "inline int twice(int x) { return 2 * x; }\n"
                         "int main(void) { return twice(0); }\n");
    RUN("prof_cxx.sh -O2 main.cc -o app && ./app");
    ASSERT_CONTAINS(RUN("pprof --unprobed"), "  twice(int)  main.cc:1\n");
    ASSERT_CONTAINS(RUN("rm app; pprof --unprobed"), "no longer exists");
}
END_TEST

START_TEST(hooked_routines_get_their_source_names)
{
    RUN("g++ -g -finstrument-functions -o app " PROGRAMS "/grid.cpp " BUILD_DIR
        "/lib/libprof.so -Wl,-rpath," BUILD_DIR "/lib && ./app");
    struct table table = table_export("csv");
    ck_assert_uint_eq(table_count(&table, "name=mesh::Grid::refine<double>(int);file=*grid.cpp"),
                      1);
}
END_TEST

START_TEST(background_threads_give_up_root_with_the_program)
{
    build("gcc", "drops_root.c");
    RUN("prof run -q -- ./app");
}
END_TEST

void add_tests(void)
{
    const char *no_names = HAVE_ELFUTILS ? NULL : "needs elfutils";
    const char *no_probes = HAVE_CLANG ? no_names : "needs libclang";
    const char *no_cxx = have_command("g++") ? no_names : "needs g++";
    add_test(unmodified_program_gets_shares_paths_and_lines, 2, no_names);
    add_test(sleep_is_charged_to_its_callers, 2, no_names);
    add_test(time_in_the_kernel_is_charged_to_its_caller, 2,
             shell("uname -r | awk -F. '{ exit $1 * 100 + $2 < 516 }'").status ? "needs Linux 5.16"
                                                                               : no_names);
    add_test(samples_go_under_probes_and_nothing_is_counted_twice, 1, no_probes);
    add_test(awkward_program_is_unharmed_and_sampled, 2 * LENGTH(awkward), no_names);
    add_test(thread_without_probes_is_found, 1, no_names);
    add_test(recursion_and_a_full_tree_keep_exclusive_times, 2, no_names);
    add_test(libraries_at_one_address_keep_their_names, 1, no_names);
    add_test(cxx_names_read_as_in_the_source, 1, no_cxx);
    add_test(fortran_names_read_as_in_the_source, 2,
             have_command("gfortran") ? no_names : "needs gfortran");
    add_test(openmp_time_is_within_its_callers, 1, no_names);
    add_test(a_body_that_calls_openmp_keeps_its_routines, 1, no_names);
    bool can_count = can_count_software_events();
    add_test(counters_follow_the_samples, 1, can_count ? no_names : "needs PAPI's software events");
    add_test(reading_counters_is_not_blamed_on_the_program, 1,
             can_count ? no_names : "needs PAPI's software events");
    add_test(diff_matches_sampled_routines_with_probed_ones, 1, no_cxx ?: no_probes);
    add_test(generated_code_is_named_by_its_map, 1, no_names);
    add_test(names_outlive_the_binary_or_their_loss_is_told, 2, no_names);
    add_test(unprobed_routines_are_listed, 1, no_probes);
    add_test(background_threads_give_up_root_with_the_program, 1, geteuid() ? "needs root" : NULL);
    add_test(hooked_routines_get_their_source_names, 1, no_cxx);
}
