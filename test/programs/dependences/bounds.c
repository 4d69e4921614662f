/* Loops that wait for the memory's latency, for its bandwidth, and for arithmetic. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define N (1L << 23)
#define APART __attribute__((noinline))

static long *next, at;
static double *table, *copy;

APART static void follow(void)
{
    at = next[at];
}

APART static long look_up(double key)
{
    long low = 0;
    for (long size = N / 2; size; size /= 2)
        low = table[low + size] <= key ? low + size : low;
    return low;
}

APART void chase(long steps)
{
    for (long i = 0; i < steps; i++)
        follow();
}

APART void search(long count)
{
    for (long i = 0; i < count; i++)
        at += look_up((double)((at + i) * 2654435761 & (N - 1))) & 1;
}

APART void stream(void)
{
    for (long i = 0; i < N; i++)
        copy[i] += table[i];
}

APART double iterate(long steps, double x)
{
    for (long i = 0; i < steps; i++) {
        x = 3.7 * x * (1 - x);
        if (x < 0)
            break;
    }
    return x;
}

APART unsigned checksum(long steps, unsigned sum)
{
    static unsigned codes[256];
    for (long i = 0; i < steps; i++)
        sum = codes[(sum ^ i) & 255] ^ sum >> 8;
    codes[sum & 255] = sum;
    return sum;
}

APART double decay(long steps, double x)
{
    for (long i = 0; i < steps; i++)
        x = exp(-x) + sin(x);
    return x;
}

int main(int count, char **words)
{
    long rounds = count > 1 ? atol(words[1]) : 1;
    double x = 0.3;
    next = malloc(N * sizeof *next);
    table = malloc(N * sizeof *table);
    copy = malloc(N * sizeof *copy);
    for (long i = 0; i < N; i++) {
        next[i] = (i * 1664525 + 1013904223) & (N - 1);
        copy[i] = table[i] = (double)i;
    }
    for (long step = 0; step < rounds; step++) {
        chase(100000);
        at %= 1000;
        search(30000);
        at %= 1000;
        stream();
        stream();
        x = iterate(5000000, x);
        at += checksum(3000000, at) % 2 + (decay(200000, x) > 1);
    }
    printf("%ld %g %g\n", at, x, copy[9]);
    return 0;
}
