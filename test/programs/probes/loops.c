/* Each loop in `kernels` is vectorised in a plain build, with the routines that it calls. */
#include <stdio.h>

static int bounded(int x, int least)
{
    int y = x > least ? x : least;
    y = y * 3 + (y >> 2);
    return y - x;
}

static inline unsigned char blend(unsigned char a, unsigned char b)
{
    int sum = 3 * a + b;
    sum += 2;
    return (unsigned char)(sum / 4);
}

__attribute__((noinline)) void kernels(int *restrict out, const int *restrict in,
                                       unsigned char *bytes, const unsigned char *more, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = bounded(in[i], 7);
    for (int i = 0; i < n; i++)
        out[i] += in[i] > 499 ? bounded(in[i], 600) : 0;
    for (int i = 0; i < n; i++)
        bytes[i] = blend(bytes[i], more[i]);
}

int main(void)
{
    static int in[1000], out[1000];
    static unsigned char bytes[1000], more[1000];
    for (volatile int i = 0; i < 1000; i++)
        more[i] = (unsigned char)(in[i] = i);
    for (int round = 0; round < 10; round++)
        kernels(out, in, bytes, more, 1000);
    printf("%d %d\n", out[700], bytes[77]);
}
