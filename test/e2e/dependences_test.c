/* Loops whose dependences are known, in three languages; false sharing; and what a loop waits for.
 */
#include <stdlib.h>
#include <string.h>

#include "test/support/json_output.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/dependences"
#ifdef __x86_64__
#define CAN_WATCH (HAVE_ELFUTILS && HAVE_CLANG)
#else
#define CAN_WATCH 0
#endif

static const struct known {
    const char *compiler, *wrapper, *file;
    unsigned loops;
} programs[] = {
    {"gcc", "PROF_CC=gcc prof_cc.sh", "known.c", 72},
    {"g++", "PROF_CXX=g++ prof_cxx.sh", "known.cpp", 22},
    {"gfortran", "PROF_FC=gfortran prof_f90.sh", "known.f90", 40},
    {"clang", "PROF_CC=clang prof_cc.sh", "known.c", 72},
};

static json_t *level_at(json_t *report, unsigned line)
{
    size_t i, k;
    json_t *loop, *level;
    json_array_foreach (json_at(report, "loops"), i, loop)
        json_array_foreach (json_at(loop, "nest"), k, level)
            if (number_at(level, "line") == line)
                return level;
    return NULL;
}

static void check_answer(json_t *level, unsigned line, const char *answer)
{
    ck_assert_msg(level, "line %u is not reported", line);
    const char *said = "";
    for (size_t i = 0; i < length_at(level, "explanations"); i++)
        said = text_of("%s%s ", said, text_at(level, text_of("explanations.%zu", i)));
    said = text_of("%s%s$", said, json_string_value(json_object_get(level, "directive")) ?: "");
    size_t length = strcspn(answer, " ");
    ck_assert_msg(!strncmp(text_at(level, "dependence"), answer, length) &&
                      strstr(said, answer + length + (answer[length] == ' ')),
                  "line %u is '%s', but is called %s: %s", line, answer,
                  text_at(level, "dependence"), said);
}

/* Returns the source with the directives that the report gives. */
static const char *check_answers(const struct known *program, json_t *report)
{
    char *rest = RUN("cat " PROGRAMS "/%s", program->file);
    const char *pasted = "";
    unsigned count = 0, number = 0;
    for (char *line; (line = strsep(&rest, "\n"));) {
        json_t *level = level_at(report, ++number);
        const char *answer = strstr(line, "=> "), *end = strstr(line, " */");
        if (answer && (answer[-2] == '*' || answer[-2] == '/' || answer[-2] == '!')) {
            check_answer(
                level, number,
                text_of("%.*s", (int)((end ?: strchr(line, '\0')) - answer - 3), answer + 3));
            count++;
        }
        if (level && json_is_true(json_object_get(level, "outermost_parallel")))
            pasted = text_of("%s%s\n", pasted, text_at(level, "directive"));
        pasted = text_of("%s%s\n", pasted, line);
    }
    ck_assert_uint_eq(count, program->loops);
    return pasted;
}

START_TEST(known_answers_and_pasted_directives)
{
    const struct known *program = &programs[_i];
    struct outcome built = shell("%s --prof-dependences -O2 -g " PROGRAMS "/%s -o watched -lm",
                                 program->wrapper, program->file);
    ck_assert_msg(!built.status && !*built.errors, "%s", built.errors);
    const char *output = RUN("./watched");
    save_file(program->file, check_answers(program, JSON_FROM("prof loops --json -n 0")));
    ASSERT_CONTAINS(RUN("prof loops"), "Dependences hold for the input");
    if (strcmp(program->compiler, "clang") != 0) /* which may have no OpenMP library */
        ck_assert_str_eq(RUN("%s -fopenmp %s -o pasted -lm && OMP_NUM_THREADS=3 "
                             "OMP_WAIT_POLICY=passive ./pasted",
                             program->compiler, program->file),
                         output);
}
END_TEST

START_TEST(known_answers_with_clang)
{
    known_answers_and_pasted_directives->fn(LENGTH(programs) - 1);
}
END_TEST

#define KERNELS                                                                          \
    "#include <stdio.h>\n#include <stdlib.h>\n#define N 200000\n"                        \
    "__attribute__((noinline)) void blend(double *to, const double *from, int n) {\n"    \
    "  for (int i = 0; i < n; i++)\n"                                                    \
    "    to[i] = from[i] > 0 ? to[i] / (1 + from[i]) : from[i] / 3;\n}\n"                \
    "__attribute__((noinline)) void sweep(double *p, const float *a, int n) {\n"         \
    "  for (int i = 1; i < n; i++)\n"                                                    \
    "    p[i] = p[i] - a[i] * p[i - 1];\n}\n"                                            \
    "int main(void) {\n"                                                                 \
    "  double *x = calloc(N, 8), *y = calloc(N, 8); float *z = calloc(N, 4);\n"          \
    "  for (int step = 0; step < 200; step++) { blend(x, y, N); sweep(y, z, N / 3); }\n" \
    "  printf(\"%g\\n\", x[5] + y[5]);\n}\n"

static const char *advice_for(json_t *summary, const char *routine)
{
    const char *advice = "";
    size_t i;
    json_t *finding;
    json_array_foreach (json_at(summary, "findings"), i, finding)
        if (!strcmp(json_string_value(json_object_get(finding, "routine")) ?: "", routine))
            advice = text_of("%s %s %s", advice, text_at(finding, "evidence"),
                             text_at(finding, "advice"));
    return advice;
}

START_TEST(the_summary_advises_directives_only_on_evidence)
{
    save_file("app.c", KERNELS);
    RUN("export PROF_CC=gcc; prof_cc.sh --prof-loops -O2 app.c -o timed && "
        "prof_cc.sh --prof-dependences -O2 app.c -o watched && ./timed");
    ASSERT_LACKS(RUN("prof summary"), "#pragma");
    ck_assert(json_is_null(json_at(JSON_FROM("prof loops --json"), "loops.0.dependence")));

    json_t *report = JSON_FROM("PROF_WATCH=0.2 ./watched >/dev/null && prof loops --json");
    ASSERT_CONTAINS(text_at(report, "run.command"), "timed");
    ASSERT_CONTAINS(RUN("pprof"), "Distorted");
    ASSERT_CONTAINS(RUN("prof runs"), " dependences");
    json_t *blend = level_at(report, 5), *sweep = level_at(report, 9);
    ck_assert_double_gt(number_at(blend, "gain"), 1.5);
    ck_assert_double_eq(number_at(blend, "watched.entries"), 200);
    ck_assert_double_lt(number_at(blend, "watched.watched_trips"), 0.02 * 200 * 200000);
    ck_assert_str_eq(text_at(sweep, "carried.0.variable"), "p");
    ck_assert_double_eq(number_at(sweep, "carried.0.distance"), 1);
    ck_assert_double_eq(number_at(sweep, "carried.0.from_line"), 10);
    ck_assert(json_is_true(json_at(report, "loops.2.driver")));
    json_t *arrays = json_at(report, number_at(report, "loops.0.line") == 5 ? "loops.0.arrays"
                                                                            : "loops.1.arrays");
    ck_assert_uint_eq(json_array_size(arrays), 2);
    ASSERT_NEAR(number_at(arrays, "0.share_of_cache_lines"), 0.5, 0.05);

    json_t *summary = JSON_FROM("./timed >/dev/null && prof summary --json");
    ASSERT_CONTAINS(advice_for(summary, "blend"), "#pragma omp parallel for");
    ASSERT_CONTAINS(advice_for(summary, "blend"), "#pragma omp simd");
    ASSERT_LACKS(advice_for(summary, "sweep"), "#pragma");

    /* The answers were for other lines. */
    RUN("sleep 0.02; echo >>app.c");
    ck_assert(json_is_null(json_at(JSON_FROM("prof loops --json"), "loops.0.dependence")));
}
END_TEST

START_TEST(code_without_hooks_is_never_taken_for_independent)
{
    save_file("other.c", "int count; void bump(void) { count++; }\n");
    save_file("app.c", "void bump(void); void (*volatile call)(void) = bump;\n"
                       "int main(void) {\n"
                       "  for (int i = 0; i < 9; i++) bump();\n"
                       "  for (int i = 0; i < 9; i++) call();\n}\n");
    json_t *report = JSON_FROM("cc -c other.c && prof_cc.sh --prof-dependences app.c other.o && "
                               "./a.out && prof loops --json");
    check_answer(level_at(report, 3), 3, "unknown calls bump");
    check_answer(level_at(report, 4), 4, "unknown through a pointer");
    report = JSON_FROM(
        "export PROF_OPTIONS=--prof-dependences; prof_cc.sh -fPIC -shared other.c -o other.so && "
        "prof_cc.sh app.c ./other.so && ./a.out && prof loops --json");
    check_answer(level_at(report, 3), 3, "reduction element of count");
    check_answer(level_at(report, 4), 4, "reduction element of count");
}
END_TEST

START_TEST(members_are_named_by_their_first_use)
{
    save_file("app.c", "#include <stdlib.h>\nstruct mesh { double *x; float *y, *z; };\n"
                       "static void *room(int size) { return calloc(8000, size); }\n"
                       "int main(void) {\n"
                       "  struct mesh *m = &(struct mesh){room(8), room(2), room(2)};\n"
                       "  for (int i = 0; i < 4000; i++) {\n"
                       "    m->x[2 * i] += i;\n"
                       "    m->y[i] = m->z[i];\n  }\n}\n");
    json_t *loop =
        json_at(JSON_FROM("prof_cc.sh --prof-dependences app.c && ./a.out && prof loops --json"),
                "loops.0");
    ck_assert_str_eq(text_at(loop, "arrays.0.name"), "m->x");
    ASSERT_NEAR(number_at(loop, "arrays.0.share_of_cache_lines"), 2.0 / 3, 0.02);
    ck_assert_str_eq(text_at(loop, "arrays.1.name"), "what app.c:8 uses");
}
END_TEST

START_TEST(false_sharing_is_found_by_its_line)
{
    save_file("app.c", "#include <omp.h>\nvolatile long near[2], far[2][16];\n"
                       "int main(void) {\n"
                       "#pragma omp parallel num_threads(2)\n"
                       "  for (double end = omp_get_wtime() + 0.4; omp_get_wtime() < end;)\n"
                       "    for (int i = 0, me = omp_get_thread_num(); i < 1000; i++) {\n"
                       "      near[me] += i;\n"
                       "      far[me][0] += i;\n"
                       "    }\n}\n");
    json_t *report = JSON_FROM("PROF_CC=gcc prof_cc.sh --prof-dependences -O2 -fopenmp app.c && "
                               "./a.out && prof loops --json");
    ck_assert_uint_eq(length_at(report, "false_sharing"), 1);
    ck_assert_str_eq(text_at(report, "false_sharing.0.variable"), "near");
    ck_assert_double_eq(number_at(report, "false_sharing.0.line"), 7);
    ASSERT_CONTAINS(RUN("prof summary"), "False sharing");
}
END_TEST

static json_t *loop_in(json_t *report, const char *routine)
{
    size_t i;
    json_t *loop;
    json_array_foreach (json_at(report, "loops"), i, loop)
        if (strstr(text_at(loop, "name"), routine))
            return loop;
    ck_abort_msg("no loop in %s", routine);
    return NULL;
}

START_TEST(latency_is_told_from_bandwidth_and_arithmetic)
{
    RUN("PROF_CC=gcc prof_cc.sh --prof-loops -O2 " PROGRAMS
        "/bounds.c -o app -lm && PROF_SAMPLING=1 PROF_SAMPLING_RATE=1000 ./app 8");
    for (int is_counted = 0; is_counted < 2; is_counted++) {
        json_t *report = JSON_FROM("%s prof loops --json",
                                   is_counted ? "PROF_COUNT=1 ./app 8 >/dev/null &&" : "");
        ck_assert_str_eq(text_at(loop_in(report, "chase"), "bound"), "latency");
        ck_assert_str_eq(text_at(loop_in(report, "chase"), "access"), "indirect");
        ck_assert_str_eq(text_at(loop_in(report, "look_up"), "bound"), "latency");
        ck_assert_str_eq(text_at(loop_in(report, "iterate"), "bound"), "arithmetic");
        ASSERT_CONTAINS(text_at(loop_in(report, "iterate"), "reason"),
                        "the exit at line 47: if (x < 0)");
        ck_assert_str_eq(text_at(loop_in(report, "checksum"), "bound"), "integer work");
        ck_assert_str_eq(text_at(loop_in(report, "decay"), "bound"), "arithmetic");
        json_t *stream = loop_in(report, "stream");
        if (is_counted)
            ck_assert_double_lt(number_at(stream, "scattered_bytes"),
                                0.02 * number_at(stream, "bytes"));
        else
            ck_assert_str_eq(text_at(stream, "bound"), "bandwidth");
    }
}
END_TEST

void add_tests(void)
{
    const char *reason = CAN_WATCH ? NULL : "it needs x86-64, elfutils and libclang";
    const char *gnu =
        have_command("g++") && have_command("gfortran") ? reason : "it needs g++ and gfortran";
    add_test(known_answers_and_pasted_directives, LENGTH(programs) - 1, gnu);
    add_test(known_answers_with_clang, 1,
             have_command("clang") ? reason : "clang is not installed");
    add_test(the_summary_advises_directives_only_on_evidence, 1, gnu);
    add_test(code_without_hooks_is_never_taken_for_independent, 1, reason);
    add_test(members_are_named_by_their_first_use, 1, reason);
    add_test(false_sharing_is_found_by_its_line, 1, gnu);
    add_test(latency_is_told_from_bandwidth_and_arithmetic, 1,
             HAVE_CAPSTONE ? gnu : "it needs Capstone");
}
