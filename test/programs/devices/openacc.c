/* The tests know these lines by their numbers. */
#include <stdio.h>

static double a[1000];

static inline __attribute__((always_inline)) void increment(void)
{
#pragma acc parallel loop
    for (int i = 0; i < 1000; i++)
        a[i]++;
}

__attribute__((noinline)) static void step(void)
{
    increment();
    increment();
}

int main(void)
{
    double sum = 0;
#pragma acc data copy(a)
    {
        for (int i = 0; i < 10; i++)
            step();
#pragma acc update self(a)
    }
#pragma acc enter data copyin(a)
#pragma acc parallel loop reduction(+ : sum) async(1)
    for (int i = 0; i < 1000; i++)
        sum += a[i];
#pragma acc wait
#pragma acc exit data delete (a)
    printf("%g\n", sum);
    return 0;
}
