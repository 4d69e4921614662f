/* Probes leave the code as it is, count exactly, and estimate without bias. */
#include <stdlib.h>

#include "test/support/counters.h"
#include "test/support/marks.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/probes/"

static const char *const loop_flags[] = {"-O3", "-O3 -fPIC", "-O3 -flto"};

/* Given the flag itself, a wrapper would show the remarks of the plain compile. */
static const char *vectorised_lines(const char *command, const char *arguments)
{
    return RUN("rm -f remarks; flag=-fopt-info-vec=remarks; "
               "export PROF_CC=\"gcc $flag\" PROF_CXX=\"g++ $flag\"; %s %s && "
               "grep 'loop vectorized' remarks | cut -d: -f2 | sort -un",
               command, arguments);
}

START_TEST(loops_are_still_vectorised_and_their_callees_counted)
{
    const char *arguments = text_of("%s -o app " PROGRAMS "loops.c", loop_flags[_i]);
    const char *lines = vectorised_lines("$PROF_CC", arguments), *output = RUN("./app");
    ASSERT_CONTAINS(lines, "21\n23\n25\n");
    ck_assert_str_eq(vectorised_lines("prof_cc.sh", arguments), lines);
    ck_assert_str_eq(RUN("./app"), output);
    struct table table = table_export("csv");
    ck_assert_int_eq(calls_named(&table, "bounded"), 15000);
    ck_assert_int_eq(calls_named(&table, "blend"), 10000);
}
END_TEST

START_TEST(a_loop_that_the_caller_never_takes_does_not_stop_vectorising)
{
    const char *lines = vectorised_lines("$PROF_CC", "-O3 " PROGRAMS "state.c");
    ck_assert_str_ne(lines, "");
    ck_assert_str_eq(vectorised_lines("prof_cc.sh", "-O3 " PROGRAMS "state.c"), lines);
    RUN("./a.out");
    struct table table = table_export("csv");
    ck_assert_int_eq(calls_named(&table, "eos"), 40960000);
    ck_assert_double_gt(table_sum(&table, "name=eos", "exclusive"),
                        0.5 * table_sum(&table, "name=main", "inclusive"));
}
END_TEST

START_TEST(a_start_and_a_stop_leave_their_loops_vectorised)
{
    ck_assert_str_eq(vectorised_lines("prof_cxx.sh", "-O3 -c " PROGRAMS "vectors.cpp"), "9\n15\n");
    ASSERT_CONTAINS(RUN("nm vectors.o"), "__prof_start");
}
END_TEST

/* Routines of every size around gcc's limits, each called twice. */
static void write_routines_of_all_sizes(void)
{
    const char *c = "", *fortran = "module m\nprivate\npublic s\ncontains\n", *calls = "",
               *sum = "x";
    for (int size = 1; size <= 90; size++) {
        sum = text_of("(%s %c y)", sum, size % 2 ? '*' : '+');
        c = text_of(
            "%sstatic double f%d(double x, double y) { return %s; }\n"
            "static inline double g%d(double x, double y) { return %s + x; }\n"
            "double h%d(double x, double y) { return f%d(f%d(x, y), x) + g%d(g%d(x, y), x); }\n",
            c, size, sum, size, sum, size, size, size, size, size);
        fortran = text_of("%sreal function f%d(x, y)\nvalue x, y\nf%d = %s\nend function\n",
                          fortran, size, size, sum);
        calls = text_of("%sx = f%d(f%d(x, y), x)\n", calls, size, size);
    }
    save_file("sizes.c", c);
    save_file("sizes.f90",
              text_of("%ssubroutine s(x, y)\n%send subroutine\nend module\n", fortran, calls));
}

static const char *const inlining_builds[][2] = {
    {"gcc", "-O2 sizes.c"},
    {"gcc", "-O3 sizes.c"},
    {"gcc", "-O2 -fPIC sizes.c"},
    {"gfortran", "-O2 -ffree-line-length-none sizes.f90"},
    {"gfortran", "-O3 -fPIC -ffree-line-length-none sizes.f90"},
};

START_TEST(counted_routines_are_inlined_as_in_the_plain_build)
{
    const char *compiler = inlining_builds[_i][0];
    const char *rest =
        text_of("%s -c && nm sizes.o | grep -o '[fg][0-9]\\+$'", inlining_builds[_i][1]);
    write_routines_of_all_sizes();
    const char *kept = RUN("%s %s", compiler, rest);
    ASSERT_CONTAINS(kept, "f90\n");
    ASSERT_LACKS(kept, "f5\n");
    ck_assert_str_eq(RUN("PROF_CC=gcc PROF_FC=gfortran %s %s",
                         strcmp(compiler, "gcc") ? "prof_f90.sh" : "prof_cc.sh", rest),
                     kept);
}
END_TEST

START_TEST(code_for_avx512_has_no_thread_local_count_of_its_own)
{
    RUN("PROF_CC=gcc prof_cc.sh -O3 -march=skylake-avx512 -c " PROGRAMS "state.c -o state.o");
    ASSERT_LACKS(RUN("readelf -Wr state.o | grep TPOFF"), "__prof_count");
    ASSERT_CONTAINS(RUN("objdump -d state.o"), "divps");
}
END_TEST

START_TEST(a_loop_of_intrinsics_keeps_its_sum_in_a_register)
{
    RUN("PROF_CXX=g++ prof_cxx.sh -O2 -c " PROGRAMS "intrinsics.cpp");
    ASSERT_CONTAINS(RUN("nm intrinsics.o"), "__prof_start");
    const char *loop = RUN("objdump -d intrinsics.o | sed -n '/maxpd/,/\\tj/p'");
    ASSERT_CONTAINS(loop, "maxpd");
    ASSERT_LACKS(loop, ",(%r");
}
END_TEST

static const struct {
    const char *compiler, *wrapper, *arguments;
} same_results[] = {
    {"gcc", "PROF_CC=gcc prof_cc.sh", "-O2 -march=native " PROGRAMS "fma.c"},
    {"gcc", "PROF_CC=gcc prof_cc.sh", "-O3 -fopenmp-simd " PROGRAMS "simd.c"},
    {"g++", "PROF_CXX=g++ prof_cxx.sh", "-O2 " PROGRAMS "tail.cpp"},
    {"gfortran", "PROF_FC=gfortran prof_f90.sh", "-O2 -march=native " PROGRAMS "map.f90"},
    {"gfortran", "PROF_FC=gfortran prof_f90.sh", "-O2 -fPIC " PROGRAMS "tail.f90"},
};

START_TEST(rounding_and_tail_recursion_are_the_plain_builds)
{
    const char *run = "-o app && ulimit -s 8192 && ./app";
    ck_assert_str_eq(RUN("%s %s %s", same_results[_i].wrapper, same_results[_i].arguments, run),
                     RUN("%s %s %s", same_results[_i].compiler, same_results[_i].arguments, run));
}
END_TEST

static const char *const library_builds[] = {
    "prof_cc.sh -O2 -pthread $P/threads.c $P/library.c",
    "prof_cc.sh -O2 -fPIC -shared $P/library.c -o l.so && prof_cc.sh -pthread $P/threads.c ./l.so",
    "prof_cc.sh -O2 -fPIC -Wl,--gc-sections -s -pthread $P/threads.c $P/library.c",
};

START_TEST(each_thread_and_process_has_its_own_exact_counts)
{
    RUN("P=" PROGRAMS " && %s && ./a.out", library_builds[_i]);
    struct table table = table_export("csv");
    const int counts[] = {1, 7, 1000, 2000, 3000};
    ck_assert_uint_eq(table_count(&table, "name=counted"), LENGTH(counts));
    for (size_t i = 0; i < LENGTH(counts); i++)
        ck_assert_uint_eq(table_count(&table, text_of("name=counted;calls=%d", counts[i])), 1);
    ck_assert_uint_eq(table_count(&table, "name=muted;calls=[13]000000"), 2);
}
END_TEST

START_TEST(a_library_is_counted_however_often_it_is_loaded)
{
    save_file("host.c",
              "#include <dlfcn.h>\n"
              "int main(void) { for (int i = 0; i < 200; i++) {\n"
              "  void *library = dlopen(\"./l.so\", RTLD_NOW);\n"
              "  ((int (*)(int))dlsym(library, \"counted\"))(i);\n"
              "  for (int j = 0; j < 10000; j++) ((void (*)(int))dlsym(library, \"muted\"))(1);\n"
              "  dlclose(library); } }\n");
    RUN("prof_cc.sh -O2 -fPIC -shared " PROGRAMS "library.c -o l.so && %s host.c -ldl && ./a.out",
        _i ? "prof_cc.sh" : CONFIGURED_CC);
    struct table table = table_export("csv");
    ck_assert_int_eq(calls_named(&table, "counted"), 200);
    ck_assert_int_eq(calls_named(&table, "muted"), 2000000);
}
END_TEST

START_TEST(fibers_that_change_threads_are_counted_exactly)
{
    struct table table = build_both_ways("gcc", "-O2 -pthread", "", "probes/fibers.c");
    ck_assert_int_eq(calls_named(&table, "leaf"), 48000000);
    ck_assert_int_eq(calls_named(&table, "step"), 160000);
}
END_TEST

START_TEST(a_routine_ends_when_it_is_left_without_a_return)
{
    RUN("g++ -O2 -DLIBRARY -fPIC -shared " PROGRAMS "leaves.cpp -o l.so && %s -O2 -c " PROGRAMS
        "solver.%s && prof_cxx.sh -O2 " PROGRAMS "leaves.cpp solver.o ./l.so",
        _i ? "prof_f90.sh" : "prof_cc.sh", _i ? "f90" : "c");
    const char *const ways[] = {"caught here", "thrown to the library", "jump to the library"};
    for (size_t i = 0; i < LENGTH(ways); i++) {
        RUN("./a.out '%s'", ways[i]);
        struct table table = table_export("csv");
        ck_assert_int_eq(calls_named(&table, "integrate"), 1);
        ck_assert_msg(table_sum(&table, "name=main", "exclusive") >= 0.1, "%s", ways[i]);
    }
}
END_TEST

/* The program is built with no -g, and is gone before the run is first read. */
START_TEST(inlined_and_muted_routines_get_their_time_and_their_callees)
{
    RUN("prof_cc.sh -O2 " PROGRAMS "shares.c -o app && ./app && rm app");
    struct table table = table_export("csv");
    double heavy = table_sum(&table, "name=heavy;estimated=1", "exclusive");
    ASSERT_NEAR(heavy / (heavy + table_sum(&table, "name=light", "exclusive")), 0.75, 0.15);
    ck_assert_double_gt(heavy, 0.6);
    ck_assert_int_eq(calls_named(&table, "middle"), 20000000);
    ck_assert_double_eq(table_sum(&table, "name=slow;estimated=0", "calls"), 10);
    ck_assert_double_gt(table_sum(&table, "name=middle", "inclusive"),
                        table_sum(&table, "name=slow", "inclusive"));
    ASSERT_NEAR(table_sum(&table, "", "exclusive"), table_sum(&table, "kind=root", "inclusive"),
                1e-6);
    ASSERT_CONTAINS(RUN("pprof --tree"), "middle [path estimated]");
    ck_assert_str_eq(RUN("ls prof-runs/* | grep -c binary; true"), "0\n");
    ASSERT_CONTAINS(RUN("pprof --callers slow"), "10  middle");
}
END_TEST

#define ON_ONE_CORE "taskset -c $(taskset -cp $$ | sed 's/.*: *//; s/[-,].*//') "

START_TEST(a_wait_for_the_core_goes_to_the_routine_that_waited)
{
    char *times = RUN("prof_cc.sh -O2 " PROGRAMS "crowded.c -o app && " ON_ONE_CORE "./app");
    double alone = strtod(times, &times), crowded = strtod(times, NULL);
    struct table table = table_export("csv");
    ASSERT_NEAR(table_sum(&table, "name=alone;estimated=1", "exclusive"), alone, 0.25);
    ASSERT_NEAR(table_sum(&table, "name=crowded", "exclusive"), crowded, 0.25);
}
END_TEST

START_TEST(a_hot_routine_between_short_sleeps_on_one_core_keeps_its_time)
{
    RUN("prof_cc.sh -O2 " PROGRAMS "pinned.c -o app");
    double spent = strtod(RUN(ON_ONE_CORE "./app 1000 1000 | cut -d' ' -f3"), NULL);
    struct table table = table_export("csv");
    ASSERT_NEAR(table_sum(&table, "name=kernel", "exclusive"), spent / 1000, 0.35);
}
END_TEST

START_TEST(a_counter_goes_to_the_sibling_that_made_its_events)
{
    RUN("prof_cc.sh -O2 " PROGRAMS "siblings.c -o app && PROF_METRICS=perf::PAGE-FAULTS ./app");
    struct table table = table_export("csv");
    ASSERT_NEAR(table_sum(&table, "name=touch;metric=perf::*;estimated=1", "exclusive"), 40000,
                0.05);
    ck_assert_double_lt(table_sum(&table, "name=compute;metric=perf::*", "exclusive"), 1000);
}
END_TEST

/* Apart from a routine's opening brace, where its probe is. */
START_TEST(coverage_counts_only_the_programs_lines)
{
    const char *steps = "--coverage " PROGRAMS "loops.c -o app && ./app >out && "
                        "gcov -t *.gcda | grep -v ':{$' | cut -d: -f1,2 | grep -v ' 0$'; rm *.gc*";
    const char *plain = RUN("gcc %s", steps);
    ASSERT_CONTAINS(plain, "15000");
    ck_assert_str_eq(RUN("PROF_CC=gcc prof_cc.sh %s", steps), plain);
}
END_TEST

void add_tests(void)
{
    const char *skip = HAVE_CLANG && have_command("g++") && have_command("gfortran")
                           ? NULL
                           : "needs libclang, g++ and gfortran";
    add_test(loops_are_still_vectorised_and_their_callees_counted, LENGTH(loop_flags), skip);
    add_test(a_start_and_a_stop_leave_their_loops_vectorised, 1, skip);
    add_test(a_loop_that_the_caller_never_takes_does_not_stop_vectorising, 1, skip);
    add_test(counted_routines_are_inlined_as_in_the_plain_build, LENGTH(inlining_builds),
             skip
                 ?: __GNUC__ < 11 ? "needs gcc 11, whose limits are known"
                                  : NULL);
#ifdef __x86_64__
    const char *x86_only = NULL;
#else
    const char *x86_only = "is for x86-64";
#endif
    add_test(code_for_avx512_has_no_thread_local_count_of_its_own, 1, x86_only);
    add_test(a_loop_of_intrinsics_keeps_its_sum_in_a_register, 1, skip ?: x86_only);
    add_test(rounding_and_tail_recursion_are_the_plain_builds, LENGTH(same_results), skip);
    add_test(each_thread_and_process_has_its_own_exact_counts, LENGTH(library_builds), skip);
    add_test(a_library_is_counted_however_often_it_is_loaded, 2, skip);
    add_test(fibers_that_change_threads_are_counted_exactly, 1, skip);
    add_test(a_routine_ends_when_it_is_left_without_a_return, 2, skip);
    add_test(coverage_counts_only_the_programs_lines, 1, skip);
    if (!skip && !HAVE_ELFUTILS)
        skip = "needs elfutils";
    add_test(inlined_and_muted_routines_get_their_time_and_their_callees, 1, skip);
    add_test(a_wait_for_the_core_goes_to_the_routine_that_waited, 1, skip);
    add_test(a_hot_routine_between_short_sleeps_on_one_core_keeps_its_time, 1, skip);
    add_test(a_counter_goes_to_the_sibling_that_made_its_events, 1,
             skip
                 ?: HAVE_PAPI && can_count_software_events() ? NULL
                                                             : "needs PAPI, and leave to count");
}
