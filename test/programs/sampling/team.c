/* An OpenMP loop two calls below main. */
#include <time.h>

__attribute__((noinline)) double kernel(int n)
{
    double sum = 0;
    for (int i = 1; i < n; i++)
        sum += 1.0 / i;
    return sum;
}

__attribute__((noinline)) double sweep(void)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(2)
    for (int i = 0; i < 8; i++)
        sum += kernel(3000000 + i);
    return sum;
}

int main(void)
{
    double sum = 0;
    while (clock() < CLOCKS_PER_SEC / 2)
        sum += sweep();
    return sum < 0;
}
