/* Kernels whose trips, operations, vectorisation and strides are known, and the counting run. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "test/support/counters.h"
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
#define FORTRAN_BUILD "prof_f90.sh --prof-loops " PROGRAMS "/kernels.f90 "
#define FLANG "$(command -v flang || command -v flang-new || command -v flang-new-19)"

/* With vectorisation on, the triad, the blocked product and the stencil must be vectorised. */
static const struct build {
    const char *command;
    bool vectorises;
    const char *carried_reason;
} builds[] = {
    {"PROF_CC=gcc " C_BUILD "-O3", true, "dependence"},
    {"PROF_CC=gcc " C_BUILD "-O3 -march=native", true, "dependence"},
    {"PROF_CC=gcc " C_BUILD "-O3 -fno-tree-vectorize", false, "-fno-tree-vectorize"},
    {"PROF_CC=clang " C_BUILD "-O3 -fno-unroll-loops", true, "reduction"},
    {"PROF_CC=clang " C_BUILD "-O3 -march=native", true, "reduction"},
    {"PROF_CC=clang " C_BUILD "-O2 -fno-vectorize -fno-slp-vectorize", false, "-fno-vectorize"},
    {"PROF_FC=gfortran " FORTRAN_BUILD "-O3 -fno-inline", true, "dependence"},
    {"PROF_FC=gfortran " FORTRAN_BUILD "-O3 -fno-inline -march=native", true, "dependence"},
    {"PROF_FC=gfortran " FORTRAN_BUILD "-O3 -fno-inline -fno-tree-vectorize", false,
     "-fno-tree-vectorize"},
    {"PROF_FC=" FLANG " " FORTRAN_BUILD "-O3 -mllvm -inline-threshold=0", true, "dependence"},
    {"PROF_FC=" FLANG " " FORTRAN_BUILD "-O0", false, "-O0"},
};

static json_t *loop_named(json_t *report, const char *start)
{
    for (size_t i = 0; i < length_at(report, "loops"); i++)
        if (strstr(text_at(report, text_of("loops.%zu.name", i)), start))
            return json_at(report, text_of("loops.%zu", i));
    ck_abort_msg("no loop in %s", start);
    return NULL;
}

/* The truth, from the machine code. */
static bool has_packed_arithmetic(const char *program, const char *routine)
{
    const char *code = RUN("objdump -d --no-show-raw-insn %s | awk '/^[0-9a-f]+ <%s[_.>]/, /^$/'",
                           program, routine);
    ASSERT_CONTAINS(code, "ret");
    save_file("code", code);
    return !shell("grep -Eq '(add|mul)[0-9]*pd' code").status;
}

static void check_classes(json_t *report, const struct build *build, const char *program)
{
    for (const struct kernel *kernel = kernels; kernel < kernels + LENGTH(kernels); kernel++) {
        json_t *loop = loop_named(report, text_of(": %s", kernel->name));
        const char *found = text_at(loop, "vectorisation");
        bool is_packed = has_packed_arithmetic(program, kernel->name);
        ck_assert_msg(!strcmp(found, is_packed ? "vectorised" : "scalar"), "%s is %s after %s",
                      kernel->name, found, build->command);
        if (!build->vectorises || strstr("triad blocked stencil", kernel->name))
            ck_assert_msg(is_packed == build->vectorises, "%s after %s", kernel->name,
                          build->command);
        ck_assert_str_eq(text_at(loop, "access"), kernel->access);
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
    check_classes(JSON_FROM("prof loops --json"), build, "whole");
    ck_assert_str_eq(RUN("./app"), RUN("PROF_COUNT=1 ./app"));
    json_t *report = JSON_FROM("prof loops --json");
    check_classes(report, build, "app");
    for (const struct kernel *kernel = kernels; kernel < kernels + LENGTH(kernels); kernel++) {
        json_t *loop = loop_named(report, text_of(": %s", kernel->name));
        ck_assert_double_eq(number_at(loop, "entries"), ROUNDS);
        ck_assert_double_eq(number_at(loop, "trips.min"), kernel->trips);
        ck_assert_double_eq(number_at(loop, "trips.mean"), kernel->trips);
        ck_assert_double_eq(number_at(loop, "trips.max"), kernel->trips);
        /* For AVX-512, clang 14 really computes the last of a tile's 32 steps twice. */
        double flops = number_at(loop, "flops"), expected = ROUNDS * kernel->flops;
        if (strcmp(kernel->name, "blocked") != 0 || flops != expected * 33 / 32)
            ASSERT_NEAR(flops, expected, 0.02);
    }
    if (!strstr(build->command, "-O0")) /* where every variable lives on the stack */
        ASSERT_NEAR(number_at(loop_named(report, ": triad"), "bytes"), 24.0 * ROUNDS * ELEMENTS,
                    0.01);
}

START_TEST(kernels_with_gcc)
{
    check_build(&builds[_i]);
}
END_TEST

START_TEST(kernels_with_clang)
{
    check_build(&builds[3 + _i]);
}
END_TEST

START_TEST(kernels_with_gfortran)
{
    check_build(&builds[6 + _i]);
}
END_TEST

START_TEST(kernels_with_flang)
{
    check_build(&builds[9 + _i]);
}
END_TEST

START_TEST(records_come_through_link_time_optimisation)
{
    RUN("export PROF_CC=gcc && " C_BUILD "-O3 -flto -c -o app.o && gcc-ar rc libapp.a app.o && "
        "prof_cc.sh --prof-loops -O3 -flto -L. -lapp -o app && ./app 1");
    check_classes(JSON_FROM("prof loops --json"), &builds[0], "app");
    RUN("PROF_CC=gcc prof_cc.sh -O3 -flto app.o -o app && ./app 1");
    ASSERT_CONTAINS(RUN("prof loops"), "no records of 8 of these loops");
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

/* The comment after each loop says what is expected of it, and no other line may be a loop. */
static void check_forms(const char *wrapper, const char *source, const char *mark)
{
    RUN("%s --prof-loops -O1 " PROGRAMS "/%s -o app && ./app", wrapper, source);
    json_t *report = JSON_FROM("prof loops --json");
    const char *comments =
        RUN("grep -n '. %s ' " PROGRAMS "/%s | sed 's,:.*%s,,'", mark, source, mark);
    size_t count = 0;
    for (char *at = (char *)comments; *at; at = strchr(at, '\n') + 1, count++) {
        long line = strtol(at, &at, 10);
        json_t *loop = NULL;
        for (size_t i = 0; i < length_at(report, "loops"); i++)
            if (number_at(report, text_of("loops.%zu.line", i)) == (double)line)
                loop = json_at(report, text_of("loops.%zu", i));
        ck_assert_msg(loop, "line %ld is not timed", line);
        if (isdigit((unsigned char)at[1]))
            ck_assert_double_eq(number_at(loop, "trips.mean"), strtod(at, &at));
        const char *found = text_at(loop, "access");
        ck_assert_msg(!strncmp(at + 1, found, strlen(found)), "line %ld is %s", line, found);
    }
    ck_assert_uint_eq(length_at(report, "loops"), count);
}

START_TEST(ways_of_writing_a_loop_in_cxx)
{
    check_forms("prof_cxx.sh", "forms.cpp", "//");
}
END_TEST

START_TEST(ways_of_writing_a_loop_in_fortran)
{
    check_forms("PROF_FC=gfortran prof_f90.sh", "forms.f90", "!");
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

START_TEST(ranks_are_counted_together)
{
    save_file("app.c",
              "#include <mpi.h>\ndouble a[4096], sum;\nint main(void) {\nMPI_Init(0, 0);\n"
              "for (int k = 0; k < 50; k++) {\n for (int i = 0; i < 4096; i++) a[i] += 1;\n"
              " MPI_Allreduce(a, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); }\n"
              "MPI_Finalize();\nreturn sum != 100; }\n");
    RUN("prof_cc.sh --prof-loops -O2 app.c -o app && " CONFIGURED_MPIEXEC " -n 2 ./app && "
        "PROF_COUNT=1 " CONFIGURED_MPIEXEC " -n 2 ./app");
    json_t *loop = json_at(JSON_FROM("prof loops --json"), "loops.0");
    ck_assert_double_eq(number_at(loop, "threads"), 2);
    ASSERT_NEAR(number_at(loop, "flops"), 2 * 50 * 4096.0, 0.01);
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

START_TEST(inner_loops_are_ranked_by_samples)
{
    save_file("app.c",
              "double a[4096];\nint main(int n, char **v) {\nfor (int k = 0; k < 20000; k++) {\n"
              " for (int i = 1; i < 9 * n; i++) a[i] += k;\n"
              " for (int i = 1; i < 4096; i++) a[i] = a[i - 1] * 0.5 + 1;\n} }\n");
    const char *text = RUN("PROF_CC=gcc prof_cc.sh --prof-loops -O2 -g app.c -o app && "
                           "PROF_SAMPLING=1 ./app && prof loops");
    ASSERT_CONTAINS(text, "% of the samples");
    ck_assert_msg(strstr(text, "loop at line 5") < strstr(text, "loop at line 4"), "%s", text);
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

/* The loop is all of the program's work. */
static const char *summary_of_loop(const char *body, int rounds)
{
    save_file("app.c",
              text_of("#include <stdio.h>\n#define N 500\n"
                      "double a[N], b[N], c[N], d[N], e[N], m[N][2]; int at[N]; FILE *out;\n"
                      "__attribute__((noinline)) void work(void)\n"
                      "{\n for (int i = 0; i < N; i++) { %s }\n}\n"
                      "int main(void)\n{\n out = fopen(\"/dev/null\", \"w\");\n"
                      " for (int i = 0; i < %d; i++) work();\n}\n",
                      body, rounds));
    return RUN("prof_cc.sh --prof-loops -O2 app.c -o app && ./app && prof summary");
}

START_TEST(summary_blames_the_layout_only_where_it_matters)
{
    ASSERT_LACKS(summary_of_loop("a[i] = b[i] + c[i] * d[i] + e[i] * m[i][0];", 300000),
                 "Scattered");
    const char *page = summary_of_loop("fprintf(out, \"%.200f\", m[i][0] + 1e300);", 100);
    ASSERT_CONTAINS(page, "Loop: work");
    ASSERT_CONTAINS(page, "No findings");
    ASSERT_CONTAINS(page, "prof loops and prof roofline.");
    ASSERT_CONTAINS(summary_of_loop("a[at[i]] += b[at[i]];", 30000), "Scattered");
    /* The counts show that all of it stays in L1. */
    ASSERT_LACKS(RUN("PROF_COUNT=1 ./app && ./app && prof summary"), "Scattered");
    ASSERT_CONTAINS(RUN("prof runs"), " TIME count ");
}
END_TEST

void add_tests(void)
{
    const char *reason = CAN_COUNT ? NULL : "it needs x86-64, elfutils and libclang";
    add_test(kernels_with_gcc, 3, have_command("gcc") ? reason : "gcc is not installed");
    add_test(kernels_with_clang, 3, have_command("clang") ? reason : "clang is not installed");
    const char *fortran = have_command("gfortran") ? reason : "gfortran is not installed";
    add_test(kernels_with_gfortran, 3, fortran);
    add_test(kernels_with_flang, 2,
             *shell("echo " FLANG).output == '/' ? reason : "flang is not installed");
    add_test(records_come_through_link_time_optimisation, 1,
             have_command("gcc-ar") ? reason : "gcc is not installed");
    add_test(ways_of_writing_a_loop_in_cxx, 1, reason);
    add_test(ways_of_writing_a_loop_in_fortran, 1, fortran);
    add_test(ranks_are_counted_together, 1, HAVE_MPI ? reason : "it needs MPI");
    add_test(runs_are_paired_only_with_their_like, 1, reason);
    add_test(ways_of_writing_an_access, 1, reason);
    add_test(counting_leaves_the_program_unchanged, 1, reason);
    add_test(threads_are_counted_in_their_loop, 1, reason);
    bool has_papi = can_count_software_events();
    add_test(operations_come_from_papi_where_it_has_them, 1,
             has_papi ? reason : "needs PAPI, and a kernel that allows perf events");
    add_test(summary_splits_time_by_instruction, 3, reason);
    add_test(inner_loops_are_ranked_by_samples, 1,
             have_command("gcc") ? reason : "gcc is not installed");
    add_test(summary_finds_a_strided_loop, 1, reason);
    add_test(summary_blames_the_layout_only_where_it_matters, 1, reason);
}
