#include <emmintrin.h>

void sum(const __m128d *__restrict values, __m128d *__restrict total, int count)
{
    for (int i = 0; i < count; i++)
        *total = _mm_max_pd(*total, _mm_sqrt_pd(values[i]));
}
