/* Six kernels whose trips, operations and strides are known. Arguments: ROUNDS LENGTH SIDE. */
#include <stdio.h>
#include <stdlib.h>

enum {
    LENGTH = 100000,
    SIDE = 128,
    TILE = 32
};
#define KERNEL __attribute__((noinline)) void
#define AT(i, j) ((i)*n + (j))

KERNEL triad(int n, double *restrict a, const double *restrict b, const double *restrict c)
{
    for (int i = 0; i < n; i++)
        a[i] = b[i] + 3.0 * c[i];
}

KERNEL naive(int n, double *c, const double *a, const double *b)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[AT(i, j)] += a[AT(i, k)] * b[AT(k, j)];
}

KERNEL blocked(int n, double c[restrict n][n], double a[restrict n][n], double b[restrict n][n])
{
    for (int kk = 0; kk < n; kk += TILE)
        for (int jj = 0; jj < n; jj += TILE)
            for (int i = 0; i < n; i++)
                for (int k = kk; k < kk + TILE; k++)
                    for (int j = jj; j < jj + TILE; j++)
                        c[i][j] += a[i][k] * b[k][j];
}

KERNEL stencil(int n, double *restrict out, const double *restrict in)
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            int at = AT(i, j);
            out[at] = 0.25 * (in[at - 1] + in[at + 1] + in[at - n] + in[at + n]);
        }
}

KERNEL gather(int n, double *a, const double *b, const int *index)
{
    for (int i = 0; i < n; i++)
        a[i] += b[index[i]];
}

KERNEL carried(int n, double *restrict a, const double *restrict b)
{
    for (int i = 1; i < n; i++)
        a[i] = 0.5 * a[i - 1] + b[i];
}

int main(int argc, char **argv)
{
    volatile int length = argc > 2 ? atoi(argv[2]) : LENGTH, side = argc > 3 ? atoi(argv[3]) : SIDE;
    double *a = calloc(length, sizeof *a), *b = calloc(length, sizeof *b),
           *c = calloc(length, sizeof *c);
    int *index = calloc(length, sizeof *index);
    for (int i = 0; i < length; i++) {
        a[i] = b[i] = c[i] = i % 7;
        index[i] = (int)(i * 7919L % length);
    }
    for (int round = argc > 1 ? atoi(argv[1]) : 10; round > 0; round--) {
        triad(length, a, b, c);
        naive(side, a, b, c);
        blocked(side, (void *)a, (void *)b, (void *)c);
        stencil(side, a, b);
        gather(length, a, b, index);
        carried(length, a, b);
    }
    printf("%.6f\n", a[1000]);
}
