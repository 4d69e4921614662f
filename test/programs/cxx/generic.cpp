// Templates in the manner of numerical libraries. Only what is named heavy may be started and stopped.
#include <cstdio>

#include "generic.hpp"

struct Triple {
    double part[3];
    Triple operator*(double factor) const
    {
        Triple scaled = *this;
        for (double &each : scaled.part)
            each *= factor;
        return scaled;
    }
    double total() const
    {
        double sum = 0;
        for (int i = 0; i < 3; i++)
            sum += part[i];
        return sum;
    }
};

template <int N> void heavy_when_large(double *cells)
{
    for (int i = 0; i < N; i++)
        cells[i] += i;
}

static void heavy_caller(double *cells)
{
    heavy_when_large<100>(cells);
}

template <class T> T heavy_recursion(T n)
{
    return n < 2 ? n : heavy_recursion(n - 1) + heavy_recursion(n - 2);
}

static void heavy_release(int *count)
{
    std::printf("%d\n", *count);
}

static inline int quiet(int n)
{
    if (0)
        heavy_release(&n);
    true ? (void)0 : heavy_release(&n);
    return n;
}

static inline void release(int *count)
{
    if (--*count > 0)
        return;
    heavy_release(count);
}

int main()
{
    static double cells[100];
    heavy_when_large<2>(cells);
    heavy_caller(cells);
    Fixed<3> a, b;
    a.part[1] = 2;
    b += a;
    heavy_assign(a, plus(plus(a, b), b), 3);
    int count = quiet(1);
    release(&count);
    std::printf("%g %d\n", a.at(1) + (Triple{{1, 2, 3}} * 2).total() + cells[offset(1, 2, 3)], heavy_recursion(3));
}
