/* Loops over an array of argv[1] bytes, whose traffic at each level follows from their shape. */
#include <immintrin.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline)) static void

KERNEL stream(double *a, long n)
{
    for (long i = 0; i < n; i++)
        a[i] += 1;
}

/* One element of every fourth line. */
KERNEL skip(double *a, long n)
{
    for (long i = 0; i < n; i += 32)
        a[i] += 1;
}

/* As many accesses as `stream`, within 8 kB. */
KERNEL stay(volatile double *a, long n)
{
    for (long i = 0; i < n; i++)
        a[i % 1024] += 1;
}

/* The first half to the second. */
KERNEL copy(char *a, long size)
{
    for (char *from = a, *to = a + size / 2; from < a + size / 2;) {
        long count = 4096;
        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
    }
}

/* One element of every line, or the same by plain loads. */
KERNEL gather(double *a, long n)
{
    for (long i = 0; i < n; i += 64) {
#if defined __AVX512F__
        __m256i places = _mm256_add_epi32(_mm256_set1_epi32((int)i),
                                          _mm256_setr_epi32(0, 8, 16, 24, 32, 40, 48, 56));
        a[0] += _mm512_reduce_add_pd(_mm512_i32gather_pd(places, a, 8));
#elif defined __AVX2__
        for (long at = i; at < i + 64; at += 32)
            a[0] += _mm256_i64gather_pd(a, _mm256_setr_epi64x(at, at + 8, at + 16, at + 24), 8)[1];
#else
        for (long at = i; at < i + 64; at += 8)
            a[0] += a[at];
#endif
    }
}

int main(int argc, char **argv)
{
    long size = atol(argv[argc - 1]) / 8192 * 8192, n = size / (long)sizeof(double);
    double *a = calloc(size, 1);
    stream(a, n);
    stream(a, n);
    skip(a, n);
    copy((char *)a, size);
    gather(a, n);
    stay(a, n);
    return 0;
}
