/* A plain compiled triad over 1 GB. Prints the best time for each byte, in picoseconds. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    LENGTH = 42000000
};

int main(void)
{
    double *a = malloc(LENGTH * sizeof *a), *b = malloc(LENGTH * sizeof *b),
           *c = malloc(LENGTH * sizeof *c);
    double best = 1e9;
    for (int i = 0; i < LENGTH; i++)
        a[i] = b[i] = c[i] = i;
    for (int trial = 0; trial < 10; trial++) {
        clock_t start = clock();
        for (int i = 0; i < LENGTH; i++)
            a[i] = b[i] + 3 * c[i];
        __asm__ volatile("" : : "r"(a) : "memory");
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        best = seconds < best ? seconds : best;
    }
    printf("%f\n", 1e12 * best / (24.0 * LENGTH));
}
