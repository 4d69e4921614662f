/* prof run --calls, on programs that were not built for it. */
#include <stdlib.h>
#include <unistd.h>

#include "test/support/browser.h"
#include "test/support/counters.h"
#include "test/support/json_output.h"
#include "test/support/table.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/patching/"
#define HABITS                                                                                \
    " -O2 -fPIC -shared " PROGRAMS "plugin.c -o lib/libplugin.so && %s %s -pthread " PROGRAMS \
    "habits.c -o app -lm -Wl,--enable-new-dtags,-rpath,'$ORIGIN/lib'"
#define HABITS_PATTERNS "'*,sin,qsort,pthread_create'"

#if defined(__x86_64__)
#define IS_X86 true
#else
#define IS_X86 false
#endif

static double calls_of(const struct table *profile, const char *name)
{
    return table_sum(profile, text_of("kind=routine;name=%s", name), "calls");
}

/* The program's results must not change, and it lists the calls that it made. */
static struct table assert_unchanged(const char *plain, const char *measured)
{
    char *expected = RUN("%s", plain), *output = RUN("%s", measured);
    char *lines = strstr(output, "\n--\n");
    ck_assert_ptr_nonnull(lines);
    *lines = *strstr(expected, "\n--\n") = '\0';
    ck_assert_str_eq(output, expected);
    struct table profile = table_export("csv");
    for (char *line = strtok(lines + 4, "\n"); line; line = strtok(NULL, "\n")) {
        char *number = strrchr(line, ' ');
        *number++ = '\0';
        ck_assert_msg(calls_of(&profile, line) == atof(number), "%s: %.0f calls, not %s", line,
                      calls_of(&profile, line), number);
    }
    return profile;
}

static void build_numerics(const char *compiler)
{
    RUN("mkdir lib && " CONFIGURED_CC " -O2 -fPIC -shared -DLIBRARY " PROGRAMS
        "numerics.c -o lib/libnum.so.1 && "
        "%s -O2 -g " PROGRAMS "numerics.c \"$PWD/lib/libnum.so.1\" -o app",
        compiler);
}

START_TEST(programs_keep_their_habits)
{
    static const char *const flags[] = {"-O2", "-O3 -fno-pie -no-pie"};
    RUN("mkdir lib && " CONFIGURED_CC HABITS, CONFIGURED_CC, flags[_i]);
    struct table profile = assert_unchanged("./app", "prof run --calls " HABITS_PATTERNS " ./app");
    ck_assert_double_gt(table_sum(&profile, "kind=routine;name=hot", "estimated"), 0);
    ck_assert_double_eq(table_sum(&profile, "kind=routine;name=catches", "child_calls"), 100);
    ASSERT_CONTAINS(RUN("pprof --patched"), "asks_caller  counted, but timed by samples only");
}
END_TEST

START_TEST(unwinding_passes_through)
{
    RUN(CONFIGURED_CXX " -O2 -pthread " PROGRAMS "unwinding.cpp -o app");
    struct table profile = assert_unchanged("prof run ./app", "prof run --calls 'app:*' ./app");
    ck_assert_double_eq(table_sum(&profile, "kind=routine;name=rethrows()", "child_calls"), 100);
    ck_assert_double_eq(table_sum(&profile, "kind=routine;name=*refine(int) const", "child_calls"),
                        700);

    static const struct {
        const char *pattern;
        double calls;
    } cases[] = {{"refine", 401},        {"mesh::Grid::refine(int)", 400},
                 {"Grid<double>::*", 1}, {"refine(double, int), ~Guard", 402},
                 {"_Z8rethrowsv", 100},  {"libstdc++.so:__cxa_rethrow", 100}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        RUN("prof run --calls '%s' ./app", cases[i].pattern);
        profile = table_export("csv");
        ck_assert_msg(calls_of(&profile, "*") == cases[i].calls, "%s: %.0f", cases[i].pattern,
                      calls_of(&profile, "*"));
    }

    save_file("select",
              "BEGIN_INCLUDE_LIST\r\nmesh::Grid::refine\r\nint after_catch()\r\nrethrows\r\n"
              "END_INCLUDE_LIST\r\nBEGIN_EXCLUDE_LIST\r\nrethrows\r\nEND_EXCLUDE_LIST\r\n");
    RUN("prof run --select-file select ./app");
    profile = table_export("csv");
    ck_assert_double_eq(calls_of(&profile, "*"), 501);

    const char *errors =
        shell("prof run -q --calls 'refnie,libstdc+.so:*,after_catch' ./app").errors;
    ASSERT_CONTAINS(
        errors, "no function of app matches 'refnie'; the nearest names are mesh::Grid::refine");
    ASSERT_CONTAINS(errors, "matches 'libstdc+.so:*'; the nearest names are libstdc++.so.6");
    ASSERT_LACKS(errors, "after_catch");
}
END_TEST

START_TEST(a_cold_part_belongs_to_its_function)
{
    RUN(CONFIGURED_CC " -O2 %s " PROGRAMS "cold.c -o app && prof run --calls works ./app",
        _i ? "-g" : "");
    struct table profile = table_export("csv");
    ck_assert_uint_eq(table_count(&profile, "name=works*"), 1);
    ck_assert_double_ge(table_sum(&profile, "kind=routine;name=works", "exclusive"), 0.04);
}
END_TEST

START_TEST(a_recursion_is_not_blamed_for_the_entries_of_others)
{
    save_file("main.c", "volatile long sum;\n"
                        "void leaf(void) { sum++; }\n"
                        "void work(void) { for (int i = 0; i < 3000000; i++) leaf(); }\n"
                        "void call(void (*body)(void)) { body(); }\n"
                        "void guard(void (*body)(void)) { call(body); }\n"
                        "void inner(void) { guard(work); }\n"
                        "int main(void) { guard(inner); }\n");
    RUN(CONFIGURED_CC " main.c -o app && prof run --no-throttle --calls guard,leaf ./app");
    ASSERT_LACKS(RUN("prof export --format folded"), "work;guard");
}
END_TEST

START_TEST(reading_symbols_is_not_the_programs_input)
{
    save_file("main.c",
              "#include <unistd.h>\n"
              "char block[4096];\n" /* in all, enough for the summary to show it */
              "int main(void) { for (int i = 0; i < 5000; i++) read(0, block, 4096); }\n");
    RUN(CONFIGURED_CC " -w main.c -o app && prof run --calls main ./app </dev/zero");
    char *reads = RUN("prof summary | awk '$1 == \"read\" { print $5 }' | tr -d ,");
    ck_assert_double_eq_tol(strtod(reads, NULL), 5050, 51); /* the loader reads too */
}
END_TEST

START_TEST(hot_instances_of_a_template_keep_their_rows)
{
    save_file("main.cpp",
              "volatile int sum;\n"
              "template <int N> void step() { sum = N; }\n"
              "int main() { for (int i = 0; i < 3000000; i++) step<2>(), step<30>(); }\n");
    RUN("g++ -g main.cpp -o app && prof run --calls step ./app");
    struct table table = table_export("csv");
    ck_assert_double_eq(table_sum(&table, "name=step<2>()", "calls"), 3000000);
    ck_assert_double_eq(table_sum(&table, "name=step<30>()", "calls"), 3000000);
}
END_TEST

START_TEST(awkward_code_is_moved_or_named)
{
    RUN(CONFIGURED_CC " -O1 -fno-toplevel-reorder -Wl,--build-id " PROGRAMS "awkward.c -o app");
    RUN("objcopy --only-keep-debug app app.debug && objcopy -S --add-gnu-debuglink=app.debug app");
    assert_unchanged("./app", "prof run -q --calls '*' ./app 2>errors");
    ASSERT_CONTAINS(RUN("cat errors"), "functions could not be patched safely and are left "
                                       "alone: switches_to_start, shares_tail, holds_data");
    const char *report = RUN("pprof --patched");
    ASSERT_CONTAINS(report, "shares_tail  other code jumps into");
    ASSERT_CONTAINS(report, "holds_data  it holds bytes that are not instructions");
}
END_TEST

START_TEST(namesakes_that_are_left_alone_count_apart)
{
    save_file("a.c", "static void helper(void) {}\nvoid NAME(void) { helper(); }\n");
    save_file("main.c", "int caml_program;\nint main(void) { return 0; }\n");
    RUN(CONFIGURED_CC " -DNAME=one -c a.c -o 1.o && " CONFIGURED_CC
                      " -DNAME=two a.c 1.o main.c -o app");
    RUN("prof run --calls helper ./app");
    ASSERT_CONTAINS(RUN("pprof --patched | tr -s ' '"), " 2 0 0 app");
}
END_TEST

START_TEST(fortran_is_named_as_in_its_source)
{
    RUN("%s -O0 " PROGRAMS "heat.f90 -o app", _i ? "prof_f90.sh" : CONFIGURED_FC);
    ck_assert_str_eq(shell("prof run -q --calls Heat::STEP --calls outside ./app").errors, "");
    struct table profile = table_export("csv");
    ck_assert_double_eq(calls_of(&profile, "heat::step"), 3);
    ck_assert_double_eq(calls_of(&profile, "outside"), 1);
    if (!_i && HAVE_ELFUTILS) {
        RUN(CONFIGURED_FC " -g " PROGRAMS "heat.f90 -o app && prof run --calls 'app:*' ./app");
        ASSERT_LACKS(RUN("pprof --tree"), "MAIN__");
    }
}
END_TEST

static json_t *row_of_size(json_t *sizes, const char *size)
{
    size_t i;
    json_t *row;
    json_array_foreach (json_at(sizes, "sizes.tables.sizes.rows"), i, row)
        if (!strcmp(text_at(row, "size"), size))
            return row;
    ck_abort_msg("no row of size %s", size);
}

START_TEST(library_calls_have_sizes_and_callers)
{
    build_numerics(CONFIGURED_CC);
    RUN("prof run --calls 'DGEMM,cblas_*,dgeqrf,dscal,fftw_execute*,prepares' ./app");
    json_t *sizes = JSON_FROM("pprof --sizes --json");
    static const struct {
        const char *size, *caller;
        double calls, operations;
    } rows[] = {{"3 x 3 x 4", "elements", 200000, 200000 * 72.0},
                {"200 x 300 x 100-120", "blocks", 3, 2 * 200 * 300 * 330.0},
                {"32 x 32", "transforms", 2, 2 * 5 * 1024 * 10},
                {"64, 10 at a time", "transforms", 1, 10 * 2.5 * 64 * 6},
                {"10 x 20", "main", 1, 4 * 10 * 20 * 20},
                {"30 x 15", "main", 1, 2 * 30 * 15 * 15 - 2 * 15 * 15 * 5}};
    ck_assert_uint_eq(length_at(sizes, "sizes.tables.sizes.rows"), LENGTH(rows));
    for (size_t i = 0; i < LENGTH(rows); i++) {
        json_t *row = row_of_size(sizes, rows[i].size);
        ck_assert_double_eq(number_at(row, "calls"), rows[i].calls);
        ck_assert_double_eq(number_at(row, "operations"), rows[i].operations);
        if (HAVE_ELFUTILS)
            ASSERT_CONTAINS(text_at(row, "called_from"), rows[i].caller);
    }
    json_t *large = row_of_size(sizes, rows[1].size);
    ck_assert_double_le(number_at(large, "gflops"), 1.01);
    ASSERT_NEAR(number_at(large, "gflops"), rows[1].operations / number_at(large, "time") / 1e9,
                1e-4);

    struct table profile = table_export("csv");
    ck_assert_double_eq(calls_of(&profile, "dgemm"), 200003);
    ck_assert_double_eq(calls_of(&profile, "fftw_plan*"), 0);
    ck_assert_double_eq(calls_of(&profile, "prepares"), 1);
    ck_assert_double_ge(table_sum(&profile, "name=fftw_execute", "exclusive"), 0.089);
    ck_assert_double_eq(table_sum(&profile, "name=fftw_execute", "estimated"), 0);
    if (HAVE_ELFUTILS) {
        ASSERT_CONTAINS(RUN("prof export --format folded"), "main;transforms;fftw_execute ");
        ASSERT_CONTAINS(RUN("prof summary"), "Many tiny library calls in elements");
        ASSERT_CONTAINS(RUN("prof summary"), "GFLOP/s at size 32 x 32, in 2 calls");
        ASSERT_CONTAINS(RUN("pprof"), "dgemm  3 x 3 x 4 in elements");
    }
    if (!browser_absence())
        RUN("prof html && " IN_BROWSER "calls");
}
END_TEST

START_TEST(muted_calls_keep_their_sizes)
{
    build_numerics(CONFIGURED_CC);
    static const char *const patterns[] = {"daxpy", "cblas_daxpy", "daxpy,cblas_daxpy"};
    for (size_t i = 0; i < LENGTH(patterns); i++) {
        RUN("prof run --calls %s ./app hot", patterns[i]);
        json_t *sizes = JSON_FROM("pprof --sizes --json");
        ck_assert_double_eq(number_at(row_of_size(sizes, "4"), "calls"), 3996000);
        ck_assert_double_eq(number_at(row_of_size(sizes, "4"), "operations"), 8 * 3996000);
        ck_assert_double_eq(number_at(row_of_size(sizes, "1000"), "calls"), 4000);
        ck_assert_uint_eq(length_at(sizes, "sizes.tables.sizes.rows"), i < 2 ? 2 : 4);
        struct table profile = table_export("csv");
        ck_assert_double_eq(calls_of(&profile, "*daxpy"), i < 2 ? 4000000 : 8000000);
    }
}
END_TEST

START_TEST(a_muted_indirect_function_is_resolved_again)
{
    RUN(CONFIGURED_CC " -O2 -fPIC -shared -DLIBRARY " PROGRAMS
                      "reloading.c -o plugin.so && " CONFIGURED_CC " " PROGRAMS
                      "reloading.c -o app -ldl && prof run --calls chosen ./app");
    struct table profile = table_export("csv");
    ck_assert_double_eq(calls_of(&profile, "chosen"), 10000000);
}
END_TEST

START_TEST(probes_and_patches_share_a_tree)
{
    build_numerics("prof_cc.sh");
    RUN("PROF_CALLS='*' PROF_METRICS=TIME:CPU_TIME PROF_TRACE=1 PROF_TRACK_MEMORY=1 ./app");
    struct table profile = table_export("csv");
    ck_assert_double_eq(calls_of(&profile, "blocks"), 1);
    ck_assert_double_eq(calls_of(&profile, "main"), 1);
    ck_assert_double_eq(table_sum(&profile, "name=blocks", "child_calls"), 3);
    ck_assert_double_gt(table_sum(&profile, "name=fftw_execute;metric=CPU_TIME", "inclusive"), 0);
    ASSERT_CONTAINS(RUN("prof export --format folded"), "main;transforms;fftw_execute;spin ");

    save_file("select", "BEGIN_INCLUDE_LIST\nblocks\ndgemm#\nEND_INCLUDE_LIST\n");
    RUN("PROF_SELECT_FILE=select ./app");
    profile = table_export("csv");
    ck_assert_double_eq(calls_of(&profile, "*"), 1 + 200003);
}
END_TEST

/* qemu 7 cannot start a thread after a fork, as the runtime does. */
START_TEST(aarch64_is_patched_too)
{
    RUN("make -C " SOURCE_DIR
        " -j2 BUILD=\"$PWD/arm\" CC=aarch64-linux-gnu-gcc \"$PWD/arm/lib/prof/calls.so\"");
    const char *plain = "qemu-aarch64 -L /usr/aarch64-linux-gnu ./app";
    const char *measured =
        "qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_PRELOAD=\"$PWD/arm/lib/libprof.so\" ./app";
    RUN("mkdir lib && aarch64-linux-gnu-gcc" HABITS, "aarch64-linux-gnu-gcc", "-O2");
    assert_unchanged(text_of("%s no-fork", plain),
                     text_of("PROF_CALLS=" HABITS_PATTERNS " %s no-fork", measured));
    RUN("aarch64-linux-gnu-g++ -O2 -mbranch-protection=standard -pthread " PROGRAMS
        "unwinding.cpp -o app");
    assert_unchanged(measured, text_of("PROF_CALLS='*' %s", measured));
}
END_TEST

void add_tests(void)
{
    const char *absence = IS_X86 && !HAVE_CAPSTONE ? "needs Capstone"
                          : !*CONFIGURED_CXX       ? "needs a C++ compiler"
                                                   : NULL;
    add_test(programs_keep_their_habits, 2, absence);
    add_test(unwinding_passes_through, 1, absence);
    add_test(a_cold_part_belongs_to_its_function, 2, HAVE_ELFUTILS ? absence : "needs elfutils");
    add_test(a_recursion_is_not_blamed_for_the_entries_of_others, 1, absence);
    add_test(reading_symbols_is_not_the_programs_input, 1, absence ?: lacks_io_counts());
    add_test(hot_instances_of_a_template_keep_their_rows, 1,
             have_command("g++") ? absence : "needs g++");
    add_test(awkward_code_is_moved_or_named, 1, IS_X86 ? absence : "is for x86-64");
    add_test(namesakes_that_are_left_alone_count_apart, 1, absence);
    add_test(fortran_is_named_as_in_its_source, 2,
             *CONFIGURED_FC ? absence : "needs a Fortran compiler");
    add_test(library_calls_have_sizes_and_callers, 1, absence);
    add_test(muted_calls_keep_their_sizes, 1, absence);
    add_test(a_muted_indirect_function_is_resolved_again, 1, absence);
    add_test(probes_and_patches_share_a_tree, 1, HAVE_CLANG ? absence : "needs libclang");
    ADD_TEST_IF(IS_X86 && have_command("aarch64-linux-gnu-g++") && have_command("qemu-aarch64"),
                aarch64_is_patched_too, "needs g++-aarch64-linux-gnu and qemu-user");
}
