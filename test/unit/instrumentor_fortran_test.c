/* The Fortran scanner, and its reading of a source's structure. */
#include <stdlib.h>
#include <string.h>

#include <zlib.h>

#include "instrumentor/fortran/module_files.h"
#include "instrumentor/fortran/reader.h"
#include "instrumentor/fortran/scanner.h"
#include "instrumentor/fortran/scopes.h"
#include "instrumentor/fortran/structure.h"
#include "test/support/testing.h"

#define INSTRUMENTOR BUILD_DIR "/libexec/prof/instrument-fortran"

static const struct dialect free_form = {.has_openmp = true, .is_gnu = true};
static const struct dialect fixed_form = {
    .is_fixed_form = true, .line_length = 72, .has_openmp = true, .is_gnu = true};

static struct source *scan(const char *text, const struct dialect *dialect)
{
    struct source *source = must(calloc(1, sizeof *source));
    source->dialect = *dialect;
    source->lines = read_lines(must(strdup(text)), strlen(text), "test.f", dialect);
    source->statements = scan_statements(&source->lines, dialect);
    return source;
}

/* Each statement's label and text, and a bar. */
static const char *statements_of(const char *text, const struct dialect *dialect)
{
    const char *all = "";
    for (const struct statement *at = scan(text, dialect)->statements; at; at = at->next)
        all = text_of("%s%.0u%s|", all, at->label, at->text);
    return all;
}

static const struct {
    const struct dialect *dialect;
    const char *source, *statements;
} scans[] = {
    {&free_form, "A = 'it''s; &\n  &!' // \"'\"; 10 END ! ;", "a='//'|10end|"},
    {&free_form, "x = &\n!$ & 1 + &\n\n 2\n!$x\n!$omp do &\n!$omp& ordered",
     "x=1+2|!omp:doordered|"},
    {&free_form, "\xEF\xBB\xBFret&\r\n&urn\r\n# 7 \"other.f90\"\n#pragma\nend", "return|end|"},
    {&fixed_form, "      REAL*8 H, H2\n   10 FORMAT(1X3H'!;)", "real*8h,h2|10format(1x3')|"},
    {&fixed_form, "      IF (K.EQ.2H!')DO 10 H=1,2", "if(k.eq.2')do10h=1,2|"},
    {&fixed_form, "      CALL F(60H\n     &1234567, 1)", "callf(60'567,1)|"},
    {&fixed_form, "1 0\tX =\nc\n\t1 2\n     !+ 3\n     #4\n     0Y = 1", "10x=2+34|y=1|"},
    {&fixed_form, "c$ 10 X = 1\nc$Id\nD     Y = 1\n*$omp do\n*$omp+ ordered",
     "10x=1|!omp:doordered|"},
    {&fixed_form, "      X = 1 +\nCDIR$ IVDEP\n     & 2\nCDIR$ IVDEP", "x=1+2|!dir:ivdep|"},
};

START_TEST(lines_become_statements)
{
    ck_assert_str_eq(statements_of(scans[_i].source, scans[_i].dialect), scans[_i].statements);
}
END_TEST

START_TEST(a_statement_may_be_continued_anywhere)
{
    static const char statement[] = "if (a(i) == 'x; ''y'' ! z') call f(3h&'!, \"&\", *10)";
    const char *whole = statements_of(statement, &free_form);
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        const char *split = "";
        for (const char *at = statement; *at; at++)
            split =
                text_of("%s%c%s", split, *at, at[1] && !next_random(&seed, 6) ? "&\n! &\n  &" : "");
        ck_assert_str_eq(statements_of(split, &free_form), whole);
    }
}
END_TEST

/* For each routine, its name and the first statement that follows its entry probe. */
static const struct {
    const char *source, *routines;
} structures[] = {
    {"real functional(n)\ntype *, 1\nend", "main:type*,1|"},
    {"!$omp parallel\ntype values\n!$omp end parallel\nend", "main:!omp:parallel|"},
    {"character*(*) function f(x)\nsq(y) = y*y\nreal a(2)\na(i) = 1\nend", "f:a(i)=1|"},
    {"subroutine s\nuse m\nimplicit none\na(i) = 1\nend", "s:a(i)=1|"},
    {"subroutine s\nuse m\na(i) = 1\nb = 2\nend", "s:b=2|"},
    {"subroutine s\nuse m\nentry e\na(i) = 1\nend", "s:a(i)=1|"},
    {"subroutine s\nsave x\n!$omp threadprivate(x)\n!$omp atomic\nx = x + 1\nend",
     "s:!omp:atomic|"},
    {"module procedures\ntype t\ncontains\nprocedure p\nend type\ninterface g\nmodule procedure p\n"
     "end interface\ncontains\npure type(t) function p()\nreal: do\nend do real\ncontains\n"
     "subroutine q\nend subroutine\nend function\nend",
     "procedures::p:real:do|procedures::p::q:endsubroutine|"},
    {"submodule (a:b) c\ncontains\nmodule procedure p\ndata: block\ninterface\nsubroutine z\nend\n"
     "end interface\nend block data\nend procedure\nend\nblock data\nend block data",
     "a::p:data:block|"},
    {"program p\nstructure /s/\nunion\nmap\nreal x\nend map\nend union\nend structure\n"
     "record /s/ r\nr.x = 1\nend",
     "p:r.x=1|"},
};

START_TEST(routines_and_their_bodies_are_found)
{
    struct source *source = scan(structures[_i].source, &free_form);
    find_scopes(source);
    const char *found = "";
    FOR_EACH (routine, source->routines)
        found = text_of("%s%s:%s|", found, (*routine)->name, (*routine)->body_starts->text);
    ck_assert_str_eq(found, structures[_i].routines);
}
END_TEST

/* It may refuse a source, with a reason, but never crash or hang. */
static void assert_survives(const char *source, const char *flags)
{
    save_file("input", source);
    struct outcome outcome =
        shell(INSTRUMENTOR " --gnu -fopenmp --prof-loops '--prof-calls=*' %s <input", flags);
    ck_assert_msg(outcome.status == 1
                      ? starts_with(outcome.errors, "prof: ")
                      : outcome.status < 128 &&
                            (!*outcome.errors || strstr(outcome.errors, " is not timed: ")),
                  "status %d, %.500s for: %.2000s", outcome.status, outcome.errors, source);
}

static const char *const damaged[] = {
    "",
    "10",
    "subroutine",
    "do 10 i = 1, 2\n10 end",
    "end do\nend",
    "if (\nreturn\nend",
    "x = 99999999999999999999h",
};

START_TEST(damaged_sources_are_survived)
{
    assert_survives(damaged[_i], "");
}
END_TEST

START_TEST(mutated_sources_are_survived)
{
    static const char *const names[] = {"habits.f", "calls.f", "loops.f90", "threads.f90"};
    static const char symbols[] = "()&;'\n=,1H:%* ";
    const char *original = RUN("cat " SOURCE_DIR "/test/programs/fortran/%s", names[_i]);
    uint64_t seed = (uint64_t)_i + 1;
    for (int round = 0; round < 40; round++) {
        char *source = text_of("%s", original);
        for (int change = 0; change < 4; change++)
            source[next_random(&seed, strlen(original))] =
                symbols[next_random(&seed, sizeof symbols - 1)];
        assert_survives(source, ends_with(names[_i], ".f") ? "-ffixed-form" : "");
    }
}
END_TEST

static bool read_as_module(const char *text, struct module_file *file)
{
    gzFile out = gzopen("m.mod", "wb");
    gzputs(out, text);
    gzclose(out);
    return read_module_file(&free_form, name_at("m"), file);
}

START_TEST(a_damaged_module_file_is_survived)
{
    static const char whole[] =
        "GFORTRAN module version '15' created from m.f90\n(() ())\n\n"
        "(2 'T' 'm' '' 1 ((DERIVED) ((3 'v' (REAL 4) (1 0 DEFERRED () ()) () () (DIMENSION) "
        "'a''(')))\n"
        "4 'a' 'm' '' 1 ((VARIABLE 0\nDIMENSION) () (REAL 4) 0 0 () (1 0 EXPLICIT (\n"
        "CONSTANT (INTEGER 4) 0 '-1' ()) (CONSTANT (INTEGER 4) 0 '1' ()))))\n\n('T' 0 2 'b' 0 4)\n";
    struct module_file file;
    ck_assert(read_as_module(whole, &file));
    ck_assert_uint_eq(file.symbols.count, 2);
    ck_assert(word_is_one_of(file.symbols.items[0].name, "t"));
    ck_assert(word_is_one_of(file.symbols.items[1].name, "b"));
    ck_assert_uint_eq(file.symbols.items[1].elements, 3);
    ck_assert_uint_eq(file.components.count, 1);
    ck_assert_uint_eq(file.components.items[0].elements, MANY_ELEMENTS);
    for (size_t i = 0; i < sizeof whole - 1; i++) {
        for (size_t j = 0; j < sizeof "()' 9"; j++) {
            char *text = text_of("%s", whole);
            text[i] = "()' 9"[j];
            if (read_as_module(text, &file))
                ck_assert_uint_le(file.symbols.count, 2);
        }
    }
}
END_TEST

void add_tests(void)
{
    add_test(a_damaged_module_file_is_survived, 1, NULL);
    ADD_LOOP_TEST(lines_become_statements, LENGTH(scans));
    ADD_TEST(a_statement_may_be_continued_anywhere);
    ADD_LOOP_TEST(routines_and_their_bodies_are_found, LENGTH(structures));
    ADD_LOOP_TEST(damaged_sources_are_survived, LENGTH(damaged));
    ADD_LOOP_TEST(mutated_sources_are_survived, 4);
}
