/* The wrappers as drop-ins: each command line must do what it does with the plain compiler. */
#include <string.h>

#include "test/support/table.h"
#include "test/support/testing.h"

/* Scripts that use $CC. Their messages, output, status, files and dependency files are compared,
   and if one leaves a program ./app that `has_probes`, its counts are checked. */
static const struct {
    bool has_probes;
    const char *script;
} kinds[] = {
    /* Modes, and commands with no input. */
    {true, "$CC -O2 -S work.c && $CC -c work.s && $CC -c src/main.c && $CC main.o work.o -o app"},
    {false, "$CC -E -P work.c | tail -3; $CC -MM src/main.c; $CC -Wall -fsyntax-only warns.c"},
    {false, "$CC --version; $CC -dumpversion; $CC -print-file-name=libc.so; $CC; $CC -c missing.c"},
    {false, "cp work.c conftest.c && $CC -c conftest.c && nm conftest.o; $CC -c -x c /dev/null"},
    /* Several inputs, and outputs. */
    {true, "$CC -c work.c && ar rc libw.a work.o && $CC src/main.c -L . -l w -oapp"},
    {true, "$CC -c work.c src/main.c && $CC work.o main.o && mv a.out app"},
    {false, "$CC -c work.c src/main.c -o both.o; $CC -c work.c -o /dev/null; $CC -c work.c -o"},
    {true, "$CC -S work.c -o - | $CC -x assembler - -x none src/main.c -o app"},
    /* Values in words of their own, forwarding, and languages. */
    {true, "$CC -D N=1 -U M -I src -include work.h -isystem src -iquote . -u work -z now "
           "-Wl,-O1 -Xlinker -O1 -Wp,-DP -Xpreprocessor -DQ work.c src/main.c -o app"},
    {true, "cp work.c work.txt && $CC -x c work.txt -x none src/main.c -o app"},
    {true, "$CC -E -P work.c -o work.i && echo '.section .note.GNU-stack' >e.S && "
           "$CC work.i e.S src/main.c -o app"},
    {false, "$CC -x c -c - -o in.o <work.c && nm in.o"},
    {true, "$CC -c -x c /dev/null -o e.o && yes $(printf './%.0s' $(seq 1900))e.o | head -n 2000 "
           ">long.rsp && $CC work.c src/main.c @long.rsp -o app; rm long.rsp"},
    {true, "echo '\"work.c\" @b.rsp' >a.rsp && echo \"-o app 'src/main.c'\" >b.rsp && $CC @a.rsp"},
    /* Dependencies. */
    {true, "mkdir o && $CC -MMD -MP -c src/main.c -o o/m.o && $CC -MMD -c work.c && "
           "$CC o/m.o work.o -o app"},
    {false, "$CC -MMD -MF x.d -MT a -MQ 'b$' -c work.c; $CC -MMD -MFy.d -MTc -S work.c; "
            "$CC -Wp,-MMD,z.d -c src/main.c; DEPENDENCIES_OUTPUT=e.d $CC -c work.c"},
    {true, "$CC -MMD work.c src/main.c -o app"},
    /* Precompiled headers, side files and recorded paths. */
    {true, "$CC -x c-header work.h -o work.h.gch && $CC -include work.h work.c src/main.c -o app"},
    {true,
     "$CC -g -gsplit-dwarf -fstack-usage -save-temps -c work.c && $CC work.o src/main.c -o app"},
    {true, "$CC -g -c work.c src/main.c && $CC work.o main.o -o app && "
           "addr2line -e app $(nm app | awk '$3 == \"work\" { print $1 }') | sed 's/.*[/]//' && "
           "! grep -l /prof- work.o"},
    {true, "$CC -g -ffile-prefix-map=\"$(pwd -P)\"=/here work.c src/main.c -o app && "
           "! grep -l \"$(pwd -P)\" app"},
    /* Messages. */
    {false, "$CC -Wall -Wextra -c warns.c; $CC -Wall -Werror -c warns.c -o w2.o; "
            "$CC -Wall -fdiagnostics-color=always -c warns.c"},
    {false, "$CC -Wall -c layout.c; $CC -Wall -O2 -c late.c; $CC -c broken.c"},
    {false,
     "$CC -Wall -Werror -O2 -c late.c; $CC -Wall -Werror -c layout.c; $CC -Wall -Werror -c same.c"},
    {true, "$CC -Wall warns.c work.c src/main.c -o app"},
    {true, "$CC -c work.c && $CC -Wall -O2 late.c work.o src/main.c -Wl,--defsym,g=work -o app"},
    {true, "$CC -Wall warns.c work.c src/main.c -lm -Wl,-y,work -o app 2>&1 | sed 's/.*[.]o://'"},
    {false, "$CC -Wall -O2 -c warns.c late.c"},
    /* Links. */
    {true, "$CC -fPIC -shared work.c -o libw.so && $CC src/main.c ./libw.so -o app"},
    {true, "$CC -static -O2 work.c src/main.c -o app"},
    {true, "$CC -c work.c src/main.c && $CC -r work.o main.o -o all.o && $CC all.o -o app"},
    {false, "$CC src/main.c -o app 2>&1 | grep -c 'undefined reference'"},
    /* Last, since clang's linker plugin may be missing. */
    {true, "$CC -O2 -flto -c work.c src/main.c && $CC -O2 -flto work.o main.o -o app"},
};

static void write_sources(void)
{
    RUN("mkdir -p tree/src tmp");
    save_file("tree/work.h", "int work(int n);\n");
    save_file("tree/work.c", "#include \"work.h\"\nvolatile int sink;\nint work(int n)\n{\n"
                             "    while (n--) { sink = n; }\n    return __LINE__;\n}\n");
    save_file("tree/src/main.c", "#include \"../work.h\"\nint puts(const char *);\n"
                                 "int main(void) { puts(__FILE__); return work(2) - work(3); }\n");
    save_file("tree/warns.c",
              "#define LESS(a, b) a < b\n#warning here\nint warns(int a, unsigned b)"
              " { int unused; while (LESS(a, b)) a++; return a; }\n");
    save_file("tree/layout.c",
              "#define BOTH f(); f()\nvoid f(void);\nvoid layout(int a)\n{\n"
              "    if (a)\n        f();\n        f();\n    if (a)\n        BOTH;\n}\n");
    save_file("tree/late.c", "static void never(void) {}\nint g(int);\n"
                             "int late(int a) { int b; if (a) b = g(a); return g(0) + g(b); }\n");
    save_file("tree/same.c", "#define SAME(a, b) ((a) == (b))\nint same(int a) { while (SAME(a, a) "
                             "&& a) a--; return a; }\n");
    save_file("tree/broken.c", "int broken(void) { for (;;) return x; }\n");
}

static char *transcript(const char *directory, const char *settings)
{
    return RUN("cp -r tree %s && cd %s && export TMPDIR=\"$PWD/../tmp\" %s && "
               "{ sh ../script 2>&1; echo status $?; find . ../tmp | sort; "
               "find . -name '*.d' | sort | xargs cat; "
               "[ ! -x app ] || PROF_DIR=../prof-runs ./app; }",
               directory, directory, settings);
}

static void check_kind(int index, const char *compiler)
{
    write_sources();
    save_file("script", kinds[index].script);
    const char *plain = transcript("plain", text_of("CC=%s", compiler));
    const char *wrapped = transcript("wrapped", text_of("CC=prof_cc.sh PROF_CC=%s", compiler));
    ck_assert_msg(!strcmp(wrapped, plain), "%s\nplain: %.1500s\nwrapped: %.1500s",
                  kinds[index].script, plain, wrapped);
    if (kinds[index].has_probes) {
        struct table table = table_export("csv");
        ck_assert_int_eq(table_sum(&table, "name=work;file=*/work.*", "calls"), 2);
    }
}

START_TEST(stands_in_for_gcc)
{
    check_kind(_i, "gcc");
}
END_TEST

START_TEST(stands_in_for_clang)
{
    check_kind(_i, "clang");
}
END_TEST

/* Builds with a compiler that rejects what `refusal`, a shell condition, picks out. */
static char *build_with_fussy_compiler(const char *refusal)
{
    write_sources();
    save_file("fussy",
              text_of("#!/bin/sh\nfor word; do if %s; then echo error: no >&2; exit 1; fi; "
                      "done\nexec gcc \"$@\"\n",
                      refusal));
    return RUN("chmod +x fussy && cd tree && PROF_CC=../fussy prof_cc.sh --prof-loops work.c "
               "src/main.c -o ../app 2>&1 && cd .. && ./app");
}

START_TEST(falls_back_step_by_step)
{
    static const struct {
        const char *refusal, *message;
        int calls;
    } steps[] = {
        {"[ \"${word##*/}\" = work.i ] && grep -q __prof_trips \"$word\"", "only in whole routines",
         2},
        {"[ \"${word##*/}\" = work.i ]", "the compiler's probes", 2},
        {"[ \"${word##*/}\" = work.i ] || [ \"$word\" = -finstrument-functions ]", "no probes", 0},
    };
    const char *said = build_with_fussy_compiler(steps[_i].refusal);
    ASSERT_CONTAINS(said, "prof: work.c: the compiler rejected the probes (error: no)");
    ASSERT_CONTAINS(said, steps[_i].message);
    ASSERT_LACKS(said, "prof: src/main.c");
    struct table table = table_export("csv");
    ck_assert_int_eq(table_sum(&table, "name=work", "calls"), steps[_i].calls);
    ck_assert_int_eq(table_sum(&table, "name=main", "calls"), 1);
}
END_TEST

/* A routine for another processor cannot take in a probe that is forced inline. */
START_TEST(routine_for_another_target_is_probed)
{
    save_file("t.c",
              "volatile int sink;\n__attribute__((target_clones(\"default\", \"arch=haswell\")))\n"
              "int spin(int n) { while (n--) sink = n; return 0; }\n"
              "int main(void) { return spin(2) + spin(3); }\n");
    ck_assert_str_eq(RUN("prof_cc.sh -O2 t.c -o app 2>&1 && ./app"), "");
    struct table table = table_export("csv");
    ck_assert_int_eq(table_sum(&table, "name=spin;file=*/t.c", "calls"), 2);
}
END_TEST

START_TEST(portable_probes_keep_the_vectorisers_remarks)
{
    save_file("t.c", "__attribute__((target_clones(\"default\", \"arch=haswell\")))\n"
                     "void twice(float *x, int n) { for (int i = 0; i < n; i++) x[i] *= 2; }\n");
    ASSERT_CONTAINS(
        RUN("prof_cc.sh --prof-loops --prof-verbose -O3 -c t.c 2>&1 | grep '[.]i ' | tail -n 1"),
        "-fopt-info-vec");
}
END_TEST

/* Compilers keep some warnings back within a macro, which the copy has lost. */
START_TEST(warnings_of_expansions_cost_no_second_compile)
{
    write_sources();
    const char *compiler = _i ? "clang" : "gcc";
    ck_assert_str_eq(RUN("cd tree && PROF_CC=%s prof_cc.sh --prof-verbose -Wall -Werror -c same.c "
                         "2>&1 | grep -c '^prof: %s.* -c .*[.]i'",
                         compiler, compiler),
                     "1\n");
    ASSERT_LACKS(
        RUN("cd tree && PROF_CC=%s prof_cc.sh --prof-verbose -Wall -c same.c 2>&1", compiler),
        "-c same.c");
}
END_TEST

START_TEST(a_body_in_gccs_own_language_is_left_alone)
{
    save_file("t.c", "int __GIMPLE (ssa) f(int a) { __BB(2): return a_1(D); }\n"
                     "int main(void) { return f(0); }\n");
    ck_assert_str_eq(RUN("PROF_CC=gcc prof_cc.sh --prof-all -fgimple t.c 2>&1 && ./a.out"), "");
}
END_TEST

START_TEST(a_division_keeps_its_rounding_mode)
{
    save_file("t.f90", "use ieee_arithmetic\nreal, volatile :: x = 1, y = 3\n"
                       "print *, divide(x, y, ieee_up) > divide(x, y, ieee_down)\ncontains\n"
                       "function divide(x, y, mode)\nuse ieee_arithmetic\n"
                       "type(ieee_round_type) :: mode\n"
                       "call ieee_set_rounding_mode(mode)\ndivide = x / y\n"
                       "call ieee_set_rounding_mode(ieee_nearest)\nend function\nend\n");
    save_file("t.c",
              "#include <fenv.h>\n#include <stdio.h>\nfloat x = 1, y = 3;\n"
              "__attribute__((noinline)) float divide(int mode) {\n"
              "fesetround(mode); float q = x / y; fesetround(FE_TONEAREST); return q; }\n"
              "int main(void) { printf(\"%d\", divide(FE_UPWARD) > divide(FE_DOWNWARD)); }\n");
    const char *build = _i ? "-O2 -fno-inline t.f90" : "-O2 t.c -lm";
    ck_assert_str_eq(RUN("%s %s && ./a.out", _i ? "prof_f90.sh" : "prof_cc.sh", build),
                     RUN("%s %s && ./a.out", _i ? CONFIGURED_FC : CONFIGURED_CC, build));
}
END_TEST

/* Half of the least long double lies just between two values, which is the hardest case to round.
 */
START_TEST(a_constant_of_thousands_of_digits_builds)
{
    static char digits[12000] = {1};
    size_t count = 1;
    for (int power = 0; power < 16446; power++) {
        int carry = 0;
        for (size_t i = 0; i < count || carry; i++) {
            carry += 5 * digits[i];
            digits[i] = (char)(carry % 10);
            carry /= 10;
            count = i < count ? count : i + 1;
        }
    }
    char *text = text_of("%*s", (int)count, "");
    for (size_t i = 0; i < count; i++)
        text[i] = (char)('0' + digits[count - 1 - i]);
    save_file("t.c", text_of("long double a = 0.%se%dL;\nint main(void) { return a > 1; }\n", text,
                             (int)count - 16446));
    ck_assert_str_eq(RUN("prof_cc.sh -w t.c 2>&1 && ./a.out"), "");
}
END_TEST

START_TEST(mistaken_option_ends_with_status_2)
{
    struct outcome outcome = shell("prof_cc.sh --prof-loop -c t.c");
    ck_assert_int_eq(outcome.status, 2);
    ASSERT_CONTAINS(outcome.errors, "prof: --prof-loop is not an option");
    ck_assert_int_eq(shell("PROF_OPTIONS=-O2 prof_cc.sh -c t.c").status, 2);
}
END_TEST

START_TEST(macros_in_pragmas_are_kept)
{
    save_file(
        "p.c",
        "#define ONE 1\n#define TIGHT ONE\n#pragma pack(TIGHT)\nstruct s { char c; int i; };\n"
        "int n = 1;\n#define n (n + 1)\n#define TWICE(x) 2 * x\nint main(void)\n{\nint sum = 0;\n"
        "#pragma unroll TWICE(ONE)\n#pragma clang loop interleave_count(TIGHT)\n"
        "for (int i = 0; i < n; i++) sum += 10;\nreturn sum + sizeof(struct s);\n}\n");
    ck_assert_str_eq(RUN("PROF_CC=clang prof_cc.sh --prof-loops -O1 -Wall p.c -o app 2>&1"), "");
    ck_assert_int_eq(shell("./app").status, 25);
    struct table table = table_export("csv");
    ck_assert_int_eq(table_sum(&table, "name=Loop: main, line 13", "calls"), 1);
}
END_TEST

void add_tests(void)
{
    const char *no_gcc = HAVE_CLANG && have_command("gcc") ? NULL : "needs gcc and libclang";
    const char *no_clang = HAVE_CLANG && have_command("clang") ? NULL : "needs clang and libclang";
    add_test(stands_in_for_gcc, LENGTH(kinds), no_gcc);
    add_test(stands_in_for_clang, LENGTH(kinds) - 1, no_clang);
    add_test(falls_back_step_by_step, 3, no_gcc);
#ifdef __x86_64__
    add_test(routine_for_another_target_is_probed, 1, no_gcc);
    add_test(portable_probes_keep_the_vectorisers_remarks, 1, no_gcc);
#else
    add_test(routine_for_another_target_is_probed, 1, "its targets are x86-64's");
#endif
    add_test(warnings_of_expansions_cost_no_second_compile, 2, no_gcc ? no_gcc : no_clang);
    add_test(a_body_in_gccs_own_language_is_left_alone, 1, no_gcc);
    add_test(a_division_keeps_its_rounding_mode, *CONFIGURED_FC ? 2 : 1, no_gcc);
    add_test(a_constant_of_thousands_of_digits_builds, 1, no_gcc);
    ADD_TEST(mistaken_option_ends_with_status_2);
    add_test(macros_in_pragmas_are_kept, 1, no_clang);
}
