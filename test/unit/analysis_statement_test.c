/* The variables that a line of source allocates. */
#include <string.h>

#include "analysis/memory/statement.h"
#include "test/support/testing.h"

enum language {
    C,
    FREE,
    FIXED
};

static const struct {
    enum language language;
    size_t line;
    const char *source, *answer;
} cases[] = {
    {C, 1, "double *a = (double *)malloc(n * sizeof *a);", "na"},
    {C, 1, "if ((g->rows[i + 1] = calloc(n, 8)) == NULL) exit(1);", "ng->rows"},
    {C, 1, "for (int i = 0; i < n; i++) m[i] = new double[n];", "nm"},
    {C, 1, "int n = count(), *p = malloc(n), *q = malloc(n); // r = malloc(1)", "np, q"},
    {C, 3, "x = 1;\nthis->cells =\n    malloc(n);\ny = malloc(1);", "ncells"},
    {C, 1, "rc = posix_memalign((void **)&halo, 64, n);", "nhalo"},
    {C, 1, "PetscCall(VecDuplicate(u, &b));", "nb"},
    {C, 1, "MPI_Init(&argc, &argv);", "?"},
    {C, 1, "mesh->levels[k].x.resize(n);", "nmesh->levels.x"},
    {C, 1, "std::vector<std::vector<int>> a(n), b{m, 1};", "na, b"},
    {C, 2, "Grid::Grid(int n)\n    : u(n), v(n * size(n)) {", "nu, v"},
    {C, 1, "auto field = std::make_unique<double[]>(n);", "nfield"},
    {C, 1, "printf(\"a = %d; b(\", f(x));", "?"},
    {C, 1, "return malloc(n);", "r"},
    {C, 1, "  void *p = malloc(n);\n  if (!p) {\n    abort();\n  }\n  return (char *)p;\n}", "rp"},
    {C, 1, "  p = malloc(n);\n  return sum + p;\n}\nint f() {\n  return p;", "np"},
    {C, 1, "  g->u = malloc(n);\n  return g;", "og->u"},
    {C, 2, "Grid::Grid(int n) : u(n),\n  v(n), w(n),\n  x(n) {", "nv, w"},
    {FREE, 1, "ALLOCATE (A(0:N, 2), T(I)%B(SIZE(A, 1)), STAT=IERR)", "na, t%b"},
    {FREE, 3, "allocate(a(n), & ! b(\n\n  & c(n))\nallocate(d(1))", "na, c"},
    {FREE, 1, "10 if (.not. allocated(a)) allocate(real(8) :: a(n)); a = 0", "na"},
    {FREE, 1, "real(8), dimension(n, 2) :: w, z", "nw, z"},
    {FREE, 1, "real(kind=8) w(n), s", "nw"},
    {FREE, 1, "a = matmul(a, b)", "na (or a temporary)"},
    {FREE, 1, "a(2:n) = a(1:n-1) + real(k)", "t"},
    {FREE, 1, "call axpy(2 * n, a(i, :), b)", "t-, a, b"},
    {FREE, 1, "allocate(t(1)%u(n), t(2)%u(n))", "nt%u"},
    {FREE, 1, "call make(old); call make(new)", "t-"},
    {FREE, 1, "end subroutine", "?"},
    {FREE, 3, "subroutine get(n, &\n  x)\nallocate(x(n))", "2x"},
    {FREE, 4, "subroutine get(x)\nend subroutine\nprogram p\nallocate(x(9))", "nx"},
    {FIXED, 3, "      allocate(a(n),\nC     b(n),\n     &  c(n))", "na, c"},
    {FREE, 2, "subroutine get(n, t)\nallocate(t%u(n), t%v(n))", "2t%u, t%v"},
    {FIXED, 1,
     "      allocate(a(n),                                                    SUB00010\n     &  "
     "c(n))",
     "na, c"},
    {FIXED, 1,
     "      allocate(a(n),                                                    b(n), c1\n     &(n))",
     "na, b, c1"},
    {FIXED, 1, "      real*8 w(n)", "nw"},
};

static char *describe(enum language language, char *source, size_t line)
{
    char *lines[64];
    size_t count = 0;
    while (count < LENGTH(lines) && (lines[count] = strsep(&source, "\n")))
        count++;
    line = line < count ? line : count;
    return language == C ? describe_c_statement(lines, count, line)
                         : describe_fortran_statement(lines, count, line, language == FIXED);
}

START_TEST(statements_name_their_variables)
{
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char *source = copy_text(cases[i].source),
             *answer = describe(cases[i].language, source, cases[i].line);
        ck_assert_msg(!strcmp(answer, cases[i].answer), "%s: %s", cases[i].source, answer);
        free(source);
        free(answer);
    }
}
END_TEST

START_TEST(arguments_and_parameters_are_listed)
{
    char head[] = "void fill(struct grid *g, double rows[], int n) {",
         call[] = "refill(x); fill(&levels[k].grid, base + k, 2);";
    char *parameters = describe_c_arguments((char *[]){head}, 1, 1, "fill"),
         *arguments = describe_c_arguments((char *[]){call}, 1, 1, "fill");
    ck_assert_str_eq(parameters, "tg, rows, n");
    ck_assert_str_eq(arguments, "tlevels.grid, -, -");
    free(arguments);
    arguments = describe_c_arguments((char *[]){(char[]){"fill(a); fill(b);"}}, 1, 1, "fill");
    ck_assert_str_eq(arguments, "t");
    free(parameters);
    free(arguments);
}
END_TEST

START_TEST(any_text_gets_an_answer)
{
    static const char *const parts[] = {
        "(", ")",         "[",    "]",     "{",   "}",    ",",          ";",      "=",
        "&", ":",         "::",   "->",    ".",   "\n",   "\t",         "     ",  " ",
        "'", "\"",        "\\",   "/*",    "*/",  "!",    "a",          "1",      "%",
        ">", "allocate(", "real", "type(", "if(", "call", "subroutine", "return", "resize"};
    unsigned seed = 1;
    for (int round = 0; round < 30000; round++) {
        char text[256] = "", *end = text;
        for (int count = rand_r(&seed) % 16; count--;)
            end = stpcpy(end, parts[(size_t)rand_r(&seed) % LENGTH(parts)]);
        char *source = copy_text(text),
             *answer = describe((enum language)(round % 3), source, 1 + (size_t)round % 2);
        if (!*answer || !strchr("?nrot123456789", *answer))
            ck_abort_msg("%s: %s", text, answer);
        free(describe_c_arguments(&source, 1, 1, "a"));
        free(source);
        free(answer);
    }
}
END_TEST

void add_tests(void)
{
    ADD_TEST(statements_name_their_variables);
    ADD_TEST(arguments_and_parameters_are_listed);
    ADD_TEST(any_text_gets_an_answer);
}
