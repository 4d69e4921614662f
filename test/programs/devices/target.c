/* Steps that map their array each time, or with an argument keep it on the device. The tests know
   these lines by their numbers. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    N = 1000000
};

__attribute__((noinline)) static void step(double *field)
{
#pragma omp target map(tofrom : field [0:N])
    field[0]++;
}

int main(int count, char **arguments)
{
    (void)arguments;
    double *field = calloc(N, sizeof *field);
#pragma omp target data map(tofrom : field [0:N]) if (count > 1)
    {
        for (int i = 0; i < 200; i++)
            step(field);
#pragma omp target update from(field [0:10])
    }
    void *block = omp_target_alloc(24, 0);
    omp_target_memcpy(block, field, 24, 0, 0, 0, omp_get_initial_device());
    omp_target_free(block, 0);
    printf("%g\n", field[0]);
    return 0;
}
