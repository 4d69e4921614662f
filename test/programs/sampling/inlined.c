/* Spends its time in a routine that is inlined in pieces. With an argument, it crashes there. */
#include <stdio.h>

static inline __attribute__((always_inline)) double inner(long count, const volatile int *step)
{
    double sum = *step; /* the crash */
    for (long i = 1; i < count; i++)
        sum = sum * 0.999 + 1.0 / (double)i; /* the hot line */
    return sum;
}

__attribute__((noinline)) static double outer(long count, const volatile int *step)
{
    return inner(count, step) + 1;
}

__attribute__((noinline)) static double middle(long count, const volatile int *step)
{
    double sum = 0;
    for (int i = 0; i < *(const volatile int *)&(int){2}; i++)
        sum += outer(count + i, step);
    return sum;
}

int main(int argc, char **argv)
{
    (void)argv;
    printf("%.3f\n", middle(30000000L + argc, argc > 1 ? NULL : &argc));
    return 0;
}
