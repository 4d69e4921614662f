/* A finite-element code in miniature: many small products, then one large solve.
   cc -O2 -g -o elements elements.c -llapack -lblas */
#include <stdio.h>
#include <stdlib.h>

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *);
void dgesv_(const int *, const int *, double *, const int *, int *, double *, const int *, int *);

enum {
    ELEMENTS = 4000000,
    ORDER = 2000
};

static double matrix[ORDER][ORDER], load[ORDER];

__attribute__((noinline)) static void assemble(void)
{
    const int n = 3;
    const double one = 1, zero = 0, shape[9] = {2, -1, 0, -1, 2, -1, 0, -1, 2};
    for (int element = 0; element < ELEMENTS; element++) {
        double stiffness[9];
        dgemm_("T", "N", &n, &n, &n, &one, shape, &n, shape, &n, &zero, stiffness, &n);
        matrix[element % ORDER][element % ORDER] += stiffness[0];
        load[element % ORDER] += stiffness[1];
    }
}

__attribute__((noinline)) static int solve(void)
{
    int n = ORDER, columns = 1, pivots[ORDER], failure;
    dgesv_(&n, &columns, *matrix, &n, pivots, load, &n, &failure);
    return failure;
}

int main(void)
{
    assemble();
    if (solve())
        return EXIT_FAILURE;
    printf("%g\n", load[0]);
}
