/* The wrappers along each axis of a source: their CPU time and peak memory at a usual size and at
   ten times that. The compiler behind them only preprocesses, so that its own growth, which is
   often worse, hides nothing. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "test/support/growth.h"

/* In a text, [[...]] is repeated for each number below the size, in which @ stands for that number
   and ` for the next. Elsewhere @ is the size. */
struct axis {
    const char *name;
    int usual;
    const char *source, *options, *selection;
};

#define C_LOOP "for (int i = 0; i < n; i++) a[i] += i; "
#define C_ROUTINES "[[void f@(int n, double *a) { " C_LOOP "}\n]]"
#define C_MAIN(body) "int g(int); int main(int n, char **w) { double a[9] = {0};\n" body "}\n"

static const struct axis c_axes[] = {
    {"routines", 2000, .source = C_ROUTINES},
    {"routines on one line", 2000, .source = "[[void f@(int n, double *a) { " C_LOOP "} ]]\n"},
    {"trivial routines", 2000, .source = "[[int f@(int n) { return n + @; }\n]]"},
    {"a chain of calls", 2000,
     .source = "[[int f@(int);\n]] int f@(int); [[int f@(int n) { return 1 + f`(n); }\n]]"},
    {"a ring of tail calls", 2000,
     .source = "[[int f@(int);\n]] int f@(int n) { return f0(n); } [[int f@(int n) { return n ? "
               "f`(n - 1) : 0; }\n]]"},
    {"a table of handlers", 2000,
     .source = "extern int (*table[])(int); [[static int f@(int n) { while (n > @) n /= 2; return "
               "table[n](n); }\n]] int (*table[])(int) = {[[f@, ]]};\n"},
    {"statements", 5000, .source = C_MAIN("[[if (g(@))\n  n++;\n]]")},
    {"returns", 3000,
     .source = "int g(int); int f(int n) { while (n--) switch (n) {[[case @: return g(n);\n]]} "
               "return 0; }\n"},
    {"labels", 2000, .source = "int f(int n) {[[l@: if (n++ == @) goto l`;\n]] l@: return n; }\n"},
    {"else-ifs", 100, .source = C_MAIN("[[if (n == @) g(@); else\n]] g(0);")},
    {"nested blocks", 100, .source = C_MAIN("[[if (g(@)) {\n]] [[}]]")},
    {"data", 50000, .source = "int table[] = {[[@,\n]]};" C_MAIN("")},
    {"files", 2000, .source = "[[# 1 \"header@.h\"\nvoid f@(int n, double *a) { " C_LOOP "}\n]]"},
    {"pragmas", 2000,
     .source = "[[void f@(int n, double *a) {\n#pragma omp parallel for\n" C_LOOP "}\n]]",
     .options = "-fopenmp"},
    {"unparsable routines", 1000,
     .source = "[[void f@(int n, double *a) { void in(void) { n++; } " C_LOOP "}\n]]"},
    {"manual timers", 1000,
     .source = "void prof_start(const char *); [[void f@(void) { prof_start(\"@\"); }\n]]"},
    {"timed calls", 3000, .source = C_MAIN("[[n += g(@);\n]]"), .options = "--prof-calls=g"},
    {"routines with loops", 1000, .source = C_ROUTINES, .options = "--prof-loops"},
    {"loops in a routine", 1000, .source = C_MAIN("[[" C_LOOP "\n]]"), .options = "--prof-loops"},
    {"loops in a loop", 1000, .source = C_MAIN("while (g(n)) {[[" C_LOOP "\n]]}"),
     .options = "--prof-loops"},
    {"variables in a loop", 500,
     .source = C_MAIN("for (int i = 0; i < n; i++) {[[int v@ = i + @; a[v@]++;\n]]}"),
     .options = "--prof-loops"},
    {"excluded routines", 1000, .source = C_ROUTINES,
     .selection = "BEGIN_EXCLUDE_LIST\n[[void f@(int, double *) C\n]]END_EXCLUDE_LIST\n"},
    {"selected loops", 1000, .source = C_ROUTINES,
     .selection = "BEGIN_INSTRUMENT_SECTION\n[[loops routine=\"f@\"\n]]END_INSTRUMENT_SECTION\n"},
    {"timed lines", 100, .source = C_ROUTINES,
     .selection = "BEGIN_INSTRUMENT_SECTION\n[[static timer name=\"t@\" file=\"source.c\" line=` "
                  "to line=`\n]]END_INSTRUMENT_SECTION\n"},
    {"flags", 500, .source = C_MAIN(""), .options = "[[-DN@ ]]"},
    {0},
};

static const struct axis cxx_axes[] = {
    {"classes", 1000,
     .source = "[[struct C@ { int v; int run(int n) { while (n--) v++; return v; } int get() { "
               "return run(1); } };\n]]"},
    {"members", 1000,
     .source = "struct C { int v; [[int f@(int n) { while (n--) v++; return v; }\n]]};\n"},
    {"templates", 1000,
     .source = "[[template <class T> int run@(T t) { return t.size(); }\nstruct S@ { int size() { "
               "return @; } };\n]]"},
    {"constructors", 1000,
     .source = "int g(int); [[struct C@ { int v; C@(int n) : v(g(n)) { g(v); } };\n]]"},
    {"initialisers", 1000,
     .source =
         "int g(int); struct C { [[int v@; ]] int last; C() : [[v@(g(@)),\n]] last(0) {} };\n"},
    {"lambdas", 1000,
     .source = "int g(int); void f() {[[[](int n) { while (g(n)) n++; }(@);\n]]}\n"},
    {"namespaces", 1000, .source = "[[namespace n@ { void f(int n, double *a) { " C_LOOP "} }\n]]"},
    {"unparsable routines", 500,
     .source = "[[int f@(__unknown t) { auto l = [&] { return t.g(@); }; return l(); }\n]]"},
    {0},
};

#define F_LOOP "do i = 1, n\na(i) = a(i) + i\nend do\n"
#define F_ROUTINES "[[subroutine f@(n, a)\nreal a(n)\n" F_LOOP "end subroutine\n]]"
#define F_ONE(declarations, body) "subroutine f(n, a)\nreal a(n)\n" declarations body "end\n"

static const struct axis fortran_axes[] = {
    {"routines", 2000, .source = F_ROUTINES},
    {"routines in a module", 2000, .source = "module m\ncontains\n" F_ROUTINES "end module\n"},
    {"internal routines", 2000, .source = "program p\ncontains\n" F_ROUTINES "end program\n"},
    {"modules", 1000,
     .source = "module m0\nend\n[[module m`\nuse m0\ncontains\nsubroutine f@\ncall f0\nend "
               "subroutine\nend\n]]"},
    {"a chain of calls", 2000,
     .source = "module m\ncontains\n[[pure integer function f@(n)\nintent(in) n\nf@ = f`(n)\nend "
               "function\n]]end\n"},
    {"interfaces", 1000,
     .source = "module m\n[[interface g@\nsubroutine h@(n)\nend subroutine\nend "
               "interface\n]]contains\n[[subroutine f@\ncall g@(1)\nend subroutine\n]]end\n"},
    {"variables", 3000, .source = F_ONE("[[real v@(9)\n]]", "[[v@(n) = a(n)\n]]" F_LOOP)},
    {"returns", 5000, .source = F_ONE("", F_LOOP "[[if (n == @) return\n]]")},
    {"labels", 2000, .source = F_ONE("", "[[if (n > @) go to `\n` n = n + 1\n]]")},
    {"entries", 500, .source = F_ONE("", "[[entry e@(n, a)\n" F_LOOP "return\n]]")},
    {"nested blocks", 100, .source = F_ONE("", "[[if (n > @) then\n]]" F_LOOP "[[end if\n]]")},
    {"continuation lines", 5000, .source = F_ONE("", F_LOOP "a = (/ &\n[[@., &\n]] 0. /)\n")},
    {"directives", 1000, .source = F_ONE("", "[[!$omp parallel do\n" F_LOOP "]]"),
     .options = "-fopenmp"},
    {"preprocessed lines", 2000, .source = "[[#define N@ @\n]]" F_ROUTINES, .options = "-cpp"},
    {"timed calls", 3000, .source = F_ONE("", "[[call g(@)\n]]"), .options = "--prof-calls=g"},
    {"routines with loops", 1000, .source = F_ROUTINES, .options = "--prof-loops"},
    {"loops in a routine", 1000, .source = F_ONE("", "[[" F_LOOP "]]"), .options = "--prof-loops"},
    {"loops with jumps", 1000,
     .source = F_ONE("", "[[do i = 1, n\nif (a(i) > 0) go to `\nend do\n` continue\n]]"),
     .options = "--prof-loops"},
    {"variables in a loop", 500,
     .source = F_ONE("", "do i = 1, n\n[[k@ = i + @\na(k@) = 0\n]]end do\n"),
     .options = "--prof-loops"},
    {"excluded routines", 1000, .source = F_ROUTINES,
     .selection = "BEGIN_EXCLUDE_LIST\n[[F@\n]]END_EXCLUDE_LIST\n"},
    {"timed lines", 100, .source = "[[subroutine f@; call g; end\n]]",
     .selection = "BEGIN_INSTRUMENT_SECTION\n[[static timer name=\"t@\" file=\"source.f90\" line=` "
                  "to line=`\n]]END_INSTRUMENT_SECTION\n"},
    {0},
};

static const struct axis fixed_form_axes[] = {
    {"routines", 2000,
     .source = "[[      SUBROUTINE F@(N, A)\n      REAL A(N)\n      DO 1 I = 1, N\n    1 A(I) = "
               "I\n      END\n]]"},
    {"common blocks", 2000,
     .source =
         "      SUBROUTINE F\n[[      COMMON /B@/ V@(9)\n]][[      V@(1) = G(@)\n]]      END\n"},
    {0},
};

static const struct language {
    const char *title, *wrapper, *variable, *compiler, *file;
    const struct axis *axes;
} languages[] = {
    {"C", "prof_cc.sh", "PROF_CC", HAVE_CLANG ? CONFIGURED_CC : "", "source.c", c_axes},
    {"C++", "prof_cxx.sh", "PROF_CXX", HAVE_CLANG ? CONFIGURED_CXX : "", "source.cpp", cxx_axes},
    {"Fortran", "prof_f90.sh", "PROF_FC", CONFIGURED_FC, "source.f90", fortran_axes},
    {"Fortran 77", "prof_f77.sh", "PROF_FC", CONFIGURED_FC, "source.f", fixed_form_axes},
};

static void put_numbered(FILE *out, const char *text, const char *end, int number)
{
    for (; text < end; text++)
        if (*text == '@' || *text == '`')
            fprintf(out, "%d", number + (*text == '`'));
        else
            fputc(*text, out);
}

static void write_expanded(const char *path, const char *text, int size)
{
    FILE *out = fopen(path, "we");
    if (!out)
        err(1, "%s", path);
    for (const char *start; (start = strstr(text, "[["));) {
        const char *end = strstr(start, "]]");
        put_numbered(out, text, start, size);
        for (int i = 0; i < size; i++)
            put_numbered(out, start + 2, end, i);
        text = end + 2;
    }
    put_numbered(out, text, strchr(text, '\0'), size);
    fclose(out);
}

static const struct language *language;

static struct outcome cost_of(const void *subject, int size, int tries)
{
    const struct axis *axis = subject;
    write_expanded(language->file, axis->source, size);
    write_expanded("options", axis->options ?: "", size);
    write_expanded("selection", axis->selection ?: "", size);
    struct outcome best =
        best_of(tries, text_of("cp empty.o source.o; %s=./%s %s -O2 -Wall -c %s @options %s",
                               language->variable, basename(language->compiler), language->wrapper,
                               language->file, axis->selection ? "--prof-select=selection" : ""));
    if (size && *best.errors)
        errx(1, "%s: %.200s", axis->name, best.errors);
    return best;
}

void run_benchmarks(void)
{
    must_run(CONFIGURED_CC " -c -x c /dev/null -o empty.o");
    for (language = languages; language < languages + LENGTH(languages); language++) {
        if (!*language->compiler) {
            printf("  %s: skipped, since prof was built without what it needs\n", language->title);
            continue;
        }
        const char *name = basename(language->compiler);
        save_file(name,
                  text_of("#!/bin/sh\ncase \" $* \" in *' -E '* | *' -### '*) ;; *' -c '* | *' "
                          "-fsyntax-only '*) exit ;; esac\nexec %s \"$@\"\n",
                          language->compiler));
        must_run("chmod +x %s", name);
        for (const struct axis *axis = language->axes; axis->name; axis++)
            measure_growth(text_of("%s: %s", language->title, axis->name), axis->usual, cost_of,
                           axis);
    }
    report_growth();
}
