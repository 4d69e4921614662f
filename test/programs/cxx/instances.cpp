// Templates whose instances are told apart. "calls" gives a name and its count, "values" does so
// only by default, and "types" only with --prof-instances.
#include <cstdio>

volatile double sink;

static void __attribute__((noinline)) work(long steps)
{
    for (long i = 0; i < steps; i++)
        sink = sink + 1;
}

template <int N> struct Solver {
    void step() // calls Solver<2>::step():3
    {           // calls Solver<30>::step():5
        work(100000L * N);
    }
    template <class T, bool Fast> void sweep(T);
};

template <int N> template <class T, bool Fast> void Solver<N>::sweep(T)
{ // values Solver<2>::sweep<T, true>(T):2
    work(N); // types Solver<2>::sweep<float, true>(T):1
}

template <> struct Solver<1> {
    void step() // calls Solver<1>::step():1
    {
        work(1);
    }
};

template <class T, long N> struct Grid;
template <long N> struct Grid<double, N> {
    Grid();
};

template <long Size> Grid<double, Size>::Grid() // calls Grid<double, -7>::Grid():1
{
    work(1);
}

template <class A, class B, class C, int N> void mix(A, B, C) // values mix<..., 4>(A, B, C):1
{
    work(N);
}

template <class T> T halve(T value) // values halve(T):2
{
    work(1); // types halve<int>(T):1
    return value / 2;
}

// So hot that its calls come to be only counted.
template <int N> void __attribute__((noinline)) tick() // values tick():6000000
{
    sink = sink + N; // types tick<2>():3000000
}

int main()
{
    Solver<2> small;
    for (int i = 0; i < 3; i++)
        small.step();
    for (int i = 0; i < 5; i++)
        Solver<30>().step();
    Solver<1>().step();
    small.sweep<float, true>(1);
    small.sweep<int, true>(1);
    Grid<double, -7> grid;
    mix<int, int, int, 4>(1, 2, 3);
    for (int i = 0; i < 3000000; i++)
        tick<1>(), tick<2>();
    std::printf("%d %g\n", halve(5), halve(5.0));
}
