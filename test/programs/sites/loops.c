/* Valid as C and as C++. A "loop" comment gives the times that it is entered, and its trips in all. */
#include <stdio.h>

static double values[1000];

static void scale(int rows)
{
    for (int row = 0; row < rows; row++) /* loop 2 13 */
        for (int i = 0; i < 100; i++)
            values[100 * row + i] = values[100 * row + i] * 0.5 + 1;
}

static int leave_early(int n)
{
    int i = 0;
    while (1) { /* loop 2 13 */
        if (++i == n)
            return i;
        if (i == 9)
            goto done;
    }
done:
    do i--; while (i > 6); /* loop 1 3 */
    do { i++; } while (0);
    if (n)
        for (; i < 10; i++) /* loop 1 3 */
            if (i > 99) break; else continue;
    else
        i = 0;
    return i;
}

/* A jump into a loop would skip its probe, so these two have none. */
static int enter_sideways(int n)
{
    int sum = 0;
    switch (n % 2) {
    case 0:
        do {
            sum++;
            /* fall through */
        case 1:
            sum++;
        } while ((n -= 2) > 0);
    }
    goto middle;
    for (; n < 3; n++) {
        sum++;
    middle:
        sum++;
    }
    return sum;
}

static long shared_out(void)
{
    long sum = 0;
#pragma omp parallel for default(none) reduction(+ : sum) num_threads(2)
    for (int i = 0; i < 40; i++) /* loop 1 40 */
        sum += i;
#pragma omp parallel for collapse(2) reduction(+ : sum) num_threads(2)
    for (int i = 0; i < 4; i++) { /* loop 1 20 */
        for (int j = 0; j < 5; j++)
            sum += i * j;
    }
#pragma omp parallel default(none) reduction(+ : sum) num_threads(2)
#pragma omp for
    for (int i = 0; i < 30; i++) /* loop 2 30 */
#pragma omp simd reduction(+ : sum)
        for (int j = 0; j < 8; j++)
            sum += j;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < 16; i++) /* loop 1 16 */
        sum += i;
#pragma GCC unroll 2
    for (int i = 0; i < 6; i++) /* loop 1 6 */
        sum += i;
    return sum;
}

int main(void)
{
    scale(10);
    scale(3);
    printf("%g %d %d %d %ld\n", values[5], leave_early(4), leave_early(20), enter_sideways(5), shared_out());
    return 0;
}
