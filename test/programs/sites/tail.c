/* Deeper than any stack, so it runs only where tail calls become jumps. Valid as C and as C++. */
#include <stdio.h>

static volatile long sink;

static long count_down(long n, long sum) { return n ? count_down(n - 1, sum + (sink = n) % 3) : sum; }
static long accumulate(long n) { if (!n) return 0; sink = n; return n % 2 + accumulate(n - 1); }

static void walk(long n)
{
    if (n) {
        sink = n;
        walk(n - 1);
    }
}

int odd(long n);
int even(long n) { sink = n; if (!n) return 1; return odd(n - 1); }
int odd(long n) { sink = n; return n ? even(n - 1) : 0; }

static int ackermann(int m, int n) { return !m ? n + 1 : !n ? ackermann(m - 1, 1) : ackermann(m - 1, ackermann(m, n - 1)); }
static void afterwards(void) { for (int i = 0; i < 2; i++) sink = i; }

int main(void)
{
    long depth = 2000000;
    printf("%ld\n", count_down(depth, 0));
    printf("%ld\n", accumulate(depth));
    walk(depth);
    printf("%d\n", even(depth));
    printf("%d\n", ackermann(2, 3));
    afterwards();
    return 0;
}
