/* Kernels whose trips, operations, vectorisation and strides are known, and the counting run. */
#include <stdlib.h>
#include <string.h>

#include "test/support/json_output.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/loops"
#ifdef __x86_64__
#define CAN_COUNT HAVE_ELFUTILS &&HAVE_CLANG
#else
#define CAN_COUNT 0
#endif

enum {
    ROUNDS = 10,
    ELEMENTS = 100000,
    SIDE = 128
};

static const struct kernel {
    const char *name;
    double trips, flops;
    const char *access;
} kernels[] = {
    {"triad", ELEMENTS, 2.0 * ELEMENTS, "unit stride"},
    {"naive", SIDE, 2.0 * SIDE *SIDE *SIDE, "constant stride"},
    {"blocked", 4, 2.0 * SIDE *SIDE *SIDE, "unit stride"},
    {"stencil", SIDE - 2, 4.0 * (SIDE - 2) * (SIDE - 2), "unit stride"},
    {"gather", ELEMENTS, ELEMENTS, "indirect"},
    {"carried", ELEMENTS - 1, 2.0 * (ELEMENTS - 1), "unit stride"},
};

#define C_BUILD "prof_cc.sh --prof-loops " PROGRAMS "/kernels.c "
#define FORTRAN_BUILD "prof_f90.sh --prof-loops -fno-inline " PROGRAMS "/kernels.f90 "

/* For each kernel: v is vectorised, s is scalar, and ? is the compiler's choice. */
static const struct build {
    const char *command, *verdicts, *carried_reason;
} builds[] = {
    {"PROF_CC=gcc " C_BUILD "-O3", "vsvvss", "dependence"},
    {"PROF_CC=gcc " C_BUILD "-O3 -march=native", "v?vv?s", "dependence"},
    {"PROF_CC=gcc " C_BUILD "-O3 -fno-tree-vectorize", "ssssss", "-fno-tree-vectorize"},
    {"PROF_CC=clang " C_BUILD "-O3 -fno-unroll-loops", "vsvvss", "e"},
    {"PROF_CC=clang " C_BUILD "-O2 -fno-vectorize -fno-slp-vectorize", "ssssss", "-fno-vectorize"},
    {"PROF_FC=gfortran " FORTRAN_BUILD "-O3", "v?vv?s", "dependence"},
    {"PROF_FC=gfortran " FORTRAN_BUILD "-O3 -fno-tree-vectorize", "ssssss", "-fno-tree-vectorize"},
};

static json_t *loop_named(json_t *report, const char *start)
{
    for (size_t i = 0; i < length_at(report, "loops"); i++)
        if (strstr(text_at(report, text_of("loops.%zu.name", i)), start))
            return json_at(report, text_of("loops.%zu", i));
    ck_abort_msg("no loop in %s", start);
    return NULL;
}

static void check_classes(json_t *report, const struct build *build)
{
    for (size_t i = 0; i < LENGTH(kernels); i++) {
        json_t *loop = loop_named(report, text_of(": %s", kernels[i].name));
        const char *found = text_at(loop, "vectorisation");
        ck_assert_msg(build->verdicts[i] == '?' || *found == build->verdicts[i],
                      "%s is %s after %s", kernels[i].name, found, build->command);
        ck_assert_str_eq(text_at(loop, "access"), kernels[i].access);
    }
    ASSERT_CONTAINS(text_at(loop_named(report, ": carried"), "reason"), build->carried_reason);
}

static void check_build(const struct build *build)
{
    struct outcome compiled =
        shell("%s -c -o app.o && %s -o whole", build->command, build->command);
    ck_assert_msg(!compiled.status && !*compiled.errors && !*compiled.output, "%s",
                  compiled.errors);
    RUN("%.*s app.o -o app", (int)(strstr(build->command, "--prof") - build->command),
        build->command);
    RUN("./whole");
    check_classes(JSON_FROM("prof loops --json"), build);
    ck_assert_str_eq(RUN("./app"), RUN("PROF_COUNT=1 ./app"));
    json_t *report = JSON_FROM("prof loops --json");
    check_classes(report, build);
    for (const struct kernel *kernel = kernels; kernel < kernels + LENGTH(kernels); kernel++) {
        json_t *loop = loop_named(report, text_of(": %s", kernel->name));
        ck_assert_double_eq(number_at(loop, "entries"), ROUNDS);
        ck_assert_double_eq(number_at(loop, "trips.min"), kernel->trips);
        ck_assert_double_eq(number_at(loop, "trips.mean"), kernel->trips);
        ck_assert_double_eq(number_at(loop, "trips.max"), kernel->trips);
        ASSERT_NEAR(number_at(loop, "flops"), ROUNDS * kernel->flops, 0.02);
    }
    ASSERT_NEAR(number_at(loop_named(report, ": triad"), "bytes"), 24.0 * ROUNDS * ELEMENTS, 0.01);
}

START_TEST(kernels_with_gcc)
{
    check_build(&builds[_i]);
}
END_TEST

START_TEST(kernels_with_clang)
{
    check_build(&builds[3]);
    check_build(&builds[4]);
}
END_TEST

START_TEST(kernels_in_fortran)
{
    check_build(&builds[5]);
    check_build(&builds[6]);
}
END_TEST

START_TEST(loops_lie_under_the_roofs)
{
    RUN(C_BUILD "-O3 -march=native -o app && ./app && PROF_COUNT=1 ./app");
    json_t *report = JSON_FROM("prof roofline --json");
    for (const struct kernel *kernel = kernels; kernel < kernels + LENGTH(kernels); kernel++) {
        json_t *loop = loop_named(report, text_of(": %s", kernel->name));
        ck_assert_double_le(number_at(loop, "flops_per_second"),
                            number_at(loop, "roofline.roof_flops_per_second"));
        ck_assert_double_ge(number_at(loop, "roofline.gain_to_top"),
                            number_at(loop, "roofline.gain_to_roof"));
    }
    ASSERT_CONTAINS(RUN("prof roofline"), "saved earlier");
    ASSERT_CONTAINS(RUN("prof html -o page.html && cat page.html"), "Roofline");
    RUN("sed -i 's/\"host\": \"/&other/' prof-runs/.ceilings.json");
    ASSERT_CONTAINS(RUN("prof roofline"), "those of other");
}
END_TEST

START_TEST(runs_are_paired_only_with_their_like)
{
    RUN(C_BUILD "-O2 -o app && PROF_LABEL=counts PROF_COUNT=1 ./app 2");
    json_t *alone = JSON_FROM("prof loops --json");
    ck_assert(json_is_null(json_at(alone, "loops.0.seconds")));
    ASSERT_CONTAINS(text_at(alone, "remarks.0"), "no times");
    RUN("./app 4");
    ASSERT_CONTAINS(RUN("prof loops"), "PROF_COUNT=1");
    json_t *scaled = loop_named(JSON_FROM("prof loops --json --counts counts"), ": triad");
    ck_assert(json_is_true(json_at(scaled, "counts_scaled")));
    ASSERT_NEAR(number_at(scaled, "flops"), 4 * 2.0 * ELEMENTS, 0.01);
    RUN("./app 2");
    ASSERT_CONTAINS(RUN("pprof --loops"), "separate counting run");
    RUN("sleep 0.05 && touch app && sleep 0.05 && ./app 2");
    ck_assert(json_is_null(json_at(JSON_FROM("prof loops --json"), "counting_run")));
    RUN("rm app");
    ASSERT_CONTAINS(RUN("prof loops"), "no longer exists");
    RUN("prof_cc.sh " PROGRAMS "/kernels.c -O2 -o app && ./app 1");
    ASSERT_CONTAINS(shell("prof loops").errors, "--prof-loops");
}
END_TEST

START_TEST(ways_of_writing_an_access)
{
    static const char *const expected[] = {
        "unit stride", "unit stride",     "constant stride", "constant stride", "indirect",
        "unit stride", "constant stride", "indirect",        "unknown",         "unknown",
        "unknown",     "unit stride",     "unit stride"};
    RUN("prof_cc.sh --prof-loops " PROGRAMS "/strides.c -o app && ./app");
    json_t *report = JSON_FROM("prof loops --json");
    for (size_t i = 0; i < LENGTH(expected); i++) {
        const char *found = text_at(loop_named(report, text_of("line %zu", 13 + i)), "access");
        ck_assert_msg(!strcmp(found, expected[i]), "line %zu is %s", 13 + i, found);
    }
}
END_TEST

START_TEST(counting_leaves_the_program_unchanged)
{
    save_file("answer.c", "int answer(void) { return ANSWER; }\n");
    RUN("cc -shared -fPIC -DANSWER=1 answer.c -o one.so && cc -shared -fPIC -DANSWER=2 answer.c -o "
        "two.so");
    RUN("prof_cxx.sh --prof-loops -O2 -pthread " PROGRAMS "/control.cpp -o app -ldl");
    struct outcome plain = shell("./app"), counted = shell("PROF_COUNT=1 ./app");
    ck_assert_int_eq(counted.status, 7);
    ck_assert_str_eq(counted.output, plain.output);
    ck_assert_str_eq(counted.errors, "");
    ASSERT_NEAR(number_at(loop_named(JSON_FROM("prof loops --json"), "accumulate"), "flops"), 8e6,
                0.01);
}
END_TEST

START_TEST(threads_are_counted_in_their_loop)
{
    save_file("app.c", "float a[4096];\nint main(void) {\n#pragma omp parallel for\n"
                       "for (int i = 0; i < 4096; i++)\n for (int k = 0; k < 100; k++)\n"
                       "  a[i] = a[i] * 0.5f + 1;\nreturn 0; }\n");
    RUN("prof_cc.sh --prof-loops -O2 -fopenmp app.c -o app && export OMP_NUM_THREADS=3 && ./app && "
        "prof run -q --count ./app");
    json_t *loop = json_at(JSON_FROM("prof loops --json"), "loops.0");
    ck_assert_double_eq(number_at(loop, "threads"), 3);
    ASSERT_NEAR(number_at(loop, "flops"), 4096 * 200.0, 0.02);
    ASSERT_NEAR(number_at(loop, "single_precision_share"), 1, 0.01);
}
END_TEST

/* A software event stands in for the preset, so only the figure's way to the report is checked. */
START_TEST(operations_come_from_papi_where_it_has_them)
{
    save_file("presets.csv", "CPU,perf\nPRESET,PAPI_DP_OPS,NOT_DERIVED,perf::PAGE-FAULTS\n");
    RUN("cc -shared -fPIC -o any.so " SOURCE_DIR "/test/programs/runtime/any_processor.c");
    RUN(C_BUILD "-O2 -o app && PAPI_CSV_EVENT_FILE=presets.csv LD_PRELOAD=./any.so "
                "PROF_METRICS=PAPI_DP_OPS ./app 1");
    json_t *report = JSON_FROM("prof loops --json");
    ASSERT_CONTAINS(text_at(report, "method"), "PAPI");
    double measured = number_at(loop_named(report, ": triad"), "flops");
    ck_assert(json_is_null(json_at(report, "loops.0.bytes")));
    json_t *triad =
        loop_named(JSON_FROM("PROF_COUNT=1 ./app 1 >log && prof loops --json"), ": triad");
    ck_assert_double_eq(number_at(triad, "flops"), measured);
    ASSERT_NEAR(number_at(triad, "bytes"), 24.0 * ELEMENTS, 0.01);
}
END_TEST

START_TEST(summary_splits_time_by_instruction)
{
    static const char *const kinds[] = {"scalar", "vector", "memory"};
    RUN("cc -O2 -g " PROGRAMS "/mix.c -o app && prof run -q ./app %s", kinds[_i]);
    const char *page = RUN("prof summary"), *line = strstr(page, text_of("%s a", kinds[_i]));
    ck_assert_msg(line, "%s", page);
    while (line[-1] != '\n')
        line--;
    ck_assert_msg(strtod(line + strcspn(line, "0123456789"), NULL) > 50, "%s", page);
}
END_TEST

START_TEST(summary_finds_a_strided_loop)
{
    RUN(C_BUILD "-O2 -o app && ./app 200");
    const char *page = RUN("prof summary");
    ASSERT_CONTAINS(page, "Scattered array access");
    ASSERT_CONTAINS(page, "naive");
}
END_TEST

void add_tests(void)
{
    const char *reason = CAN_COUNT ? NULL : "it needs x86-64, elfutils and libclang";
    add_test(kernels_with_gcc, 3, have_command("gcc") ? reason : "gcc is not installed");
    add_test(kernels_with_clang, 1, have_command("clang") ? reason : "clang is not installed");
    add_test(kernels_in_fortran, 1,
             have_command("gfortran") ? reason : "gfortran is not installed");
    add_test(loops_lie_under_the_roofs, 1, reason);
    add_test(runs_are_paired_only_with_their_like, 1, reason);
    add_test(ways_of_writing_an_access, 1, reason);
    add_test(counting_leaves_the_program_unchanged, 1, reason);
    add_test(threads_are_counted_in_their_loop, 1, reason);
    bool has_papi = strstr(shell("prof doctor | grep 'software counters'").output, " yes ");
    add_test(operations_come_from_papi_where_it_has_them, 1,
             has_papi ? reason : "needs PAPI, and a kernel that allows perf events");
    add_test(summary_splits_time_by_instruction, 3, reason);
    add_test(summary_finds_a_strided_loop, 1, reason);
}
