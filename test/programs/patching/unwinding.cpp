// Exceptions, cancellation and backtraces through patched functions. The output is as in habits.c.
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdexcept>
#include <unistd.h>

#define KEPT __attribute__((noipa))

static int destroyed;
static sigjmp_buf after_fault;

struct Guard {
    KEPT ~Guard()
    {
        destroyed++;
    }
};

namespace mesh
{
template <class T> struct Grid {
    KEPT T refine(int levels) const
    {
        Guard guard;
        if (!levels)
            throw std::runtime_error("too fine");
        return refine(levels - 1) + 1;
    }

    KEPT T refine(double, int)
    {
        return 1;
    }
};
} // namespace mesh

KEPT int rethrows()
{
    try {
        return mesh::Grid<int>().refine(3);
    } catch (const std::exception &) {
        throw;
    }
}

KEPT int after_catch()
{
    return 1;
}

KEPT void *is_cancelled(void *)
{
    Guard guard;
    pthread_cancel(pthread_self());
    pause();
    return nullptr;
}

KEPT void print_stack()
{
    void *frames[64];
    int count = backtrace(frames, 64);
    for (int i = 0; i < count; i++) {
        Dl_info place;
        if (dladdr(frames[i], &place))
            printf("%s+%lx ", basename(place.dli_fname),
                   (char *)frames[i] - (char *)place.dli_fbase);
    }
    printf("(%d)\n", count);
}

KEPT int asks_for_stack()
{
    print_stack();
    return 1;
}

// In its very first instruction.
KEPT int faults(const int *nowhere)
{
    return *nowhere;
}

static void on_fault(int)
{
    print_stack();
    siglongjmp(after_fault, 1);
}

int main()
{
    int caught = 0;
    for (int i = 0; i < 100; i++) {
        try {
            rethrows();
        } catch (const std::runtime_error &) {
            caught += after_catch();
        }
    }
    pthread_t thread;
    pthread_create(&thread, nullptr, is_cancelled, nullptr);
    pthread_join(thread, nullptr);
    printf("%d %d %g\n", caught, destroyed, mesh::Grid<double>().refine(0.5, 1));
    asks_for_stack();
    signal(SIGSEGV, on_fault);
    if (!sigsetjmp(after_fault, 1))
        printf("%d\n", faults(nullptr));
    printf("--\nmesh::Grid<int>::refine(int) const 400\nmesh::Grid<double>::refine(double, int) 1\n"
           "Guard::~Guard() 401\nrethrows() 100\nafter_catch() 100\nis_cancelled(void\\*) 1\n"
           "print_stack() 2\nfaults(int const\\*) 1\n");
}
