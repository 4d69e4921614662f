// Routines that have one name, and lambdas that samples find.
#include <prof.h>

static volatile long sink;

static void __attribute__((noinline)) helper(long steps)
{
    for (long i = 0; i < steps; i++)
        sink = sink + 1;
}

void other();

#ifdef OTHER
void other()
{
    helper(100000);
}
#else
namespace mesh {
template <class T> struct Grid {
    void sweep()
    {
        auto kernel = [](long steps) {
            for (long i = 0; i < steps; i++)
                sink = sink + 1;
        };
        kernel(40000000);
    }
};
} // namespace mesh

int main()
{
    prof_start("main");
    helper(100000);
    other();
    mesh::Grid<int>().sweep();
    prof_stop("main");
}
#endif
