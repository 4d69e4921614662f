// Prints what Kokkos's own timers say of two kernels. With an argument, it times empty kernels.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <cstdlib>

using Vector = Kokkos::View<double *>;

struct Scale {
    Vector x;
    KOKKOS_INLINE_FUNCTION void operator()(int i) const
    {
        x(i) *= 2;
    }
};

static double axpy_seconds, dot_seconds;

__attribute__((noinline)) void advance(Vector x, Vector y)
{
    Kokkos::Profiling::pushRegion("step");
    Kokkos::Timer timer;
    Kokkos::parallel_for(
        "axpy", x.size(), KOKKOS_LAMBDA(int i) { y(i) += x(i) / (x(i) + i) / (x(i) + 2) / 3; });
    axpy_seconds += timer.seconds();
    timer.reset();
    double sum = 0;
    Kokkos::parallel_reduce(
        "dot", x.size(), KOKKOS_LAMBDA(int i, double &part) { part += x(i) / y(i); }, sum);
    dot_seconds += timer.seconds();
    Kokkos::Profiling::popRegion();
}

static void time_empty_kernels(Vector x, int count)
{
    const std::string label = "an empty kernel";
    Kokkos::Timer timer;
    for (int i = 0; i < count; i++)
        Kokkos::parallel_for(
            label, Kokkos::RangePolicy<Kokkos::Serial>(0, 1), KOKKOS_LAMBDA(int j) { x(j)++; });
    std::printf("%f\n", timer.seconds() * 1e9 / count);
}

int main(int argc, char **argv)
{
    Kokkos::initialize(argc, argv);
    if (argc > 1) {
        time_empty_kernels(Vector("x", 1), std::atoi(argv[1]));
    } else {
        Vector x("x", 2000000), y("y", 2000000);
        Kokkos::deep_copy(x, 1.0);
        for (int step = 0; step < 20; step++) {
            advance(x, y);
            Vector spare("spare", 1000), other("other", 1000);
            Kokkos::deep_copy(spare, other);
        }
        Kokkos::parallel_for(x.size(), Scale{x});
        std::printf("%f %f\n", axpy_seconds, dot_seconds);
    }
    Kokkos::finalize();
}
