// Spends its time in a routine with a long name, beside a thread that only sleeps.
#include <ctime>
#include <pthread.h>
#include <unistd.h>

namespace mesh
{
template <class Value, class Next> struct Layer {
};

template <class Layers> struct Grid {
    __attribute__((noinline)) void smooth(const Layers &, const Layers &)
    {
        for (volatile long step = 0; step < 5000000; step = step + 1)
            continue;
    }
};
} // namespace mesh

static void *sleep_for_ever(void *)
{
    for (;;)
        sleep(1000);
}

int main()
{
    pthread_t sleeper;
    pthread_create(&sleeper, nullptr, sleep_for_ever, nullptr);
    mesh::Layer<double, mesh::Layer<float, mesh::Layer<long, void>>> layers;
    mesh::Grid<decltype(layers)> grid;
    while (clock() < CLOCKS_PER_SEC / 2)
        grid.smooth(layers, layers);
    return 0;
}
