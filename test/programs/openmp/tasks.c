/* Tasks that are suspended and resumed, and those whose data the runtime writes into. */
#include <omp.h>
#include <stdint.h>
#include <stdio.h>

static int steps;

#define STEP(name)                                       \
    __attribute__((noinline)) static void name(void)     \
    {                                                    \
        for (volatile int i = 0; i < 20000; i++)         \
            continue;                                    \
        __atomic_add_fetch(&steps, 1, __ATOMIC_RELAXED); \
    }
STEP(in_untied)
STEP(in_tied)
STEP(in_child)
STEP(in_detached)
STEP(in_creator)
STEP(in_region)

__attribute__((noinline)) static void create(void)
{
    for (int i = 0; i < 400; i++) {
#pragma omp task untied
        {
            in_untied();
#pragma omp task
            in_child();
            in_untied();
#pragma omp taskyield
            in_untied();
#pragma omp taskyield
            in_untied();
        }
        in_creator();
    }
    /* libomp 14 can deadlock by itself if tied tasks wait among untied ones. */
#pragma omp taskwait
    for (int i = 0; i < 400; i++) {
#pragma omp task
        {
            in_tied();
#pragma omp taskyield
            in_tied();
        }
        in_creator();
    }
}

__attribute__((noinline)) static void detach(void)
{
    omp_event_handle_t event;
#pragma omp task detach(event)
    {
        in_detached();
        omp_fulfill_event(event);
    }
#pragma omp taskwait
}

__attribute__((noinline)) static long sum_in_tasks(int count)
{
#ifdef __clang__ /* it does not keep a larger alignment in a task */
    const uintptr_t alignment = _Alignof(int);
#else
    const uintptr_t alignment = 128;
#endif
    _Alignas(128) int aligned[3] = {1, 2, 3};
    long sum = 0, last = 0;
#pragma omp taskloop reduction(+ : sum) lastprivate(last) grainsize(3)
    for (int i = 0; i < count; i++)
        sum += last = i;
#pragma omp taskloop firstprivate(aligned) shared(sum) num_tasks(4) if (count < 0)
    for (int i = 0; i < count; i++)
        __atomic_add_fetch(&sum, aligned[i % 3] + (long)((uintptr_t)aligned % alignment),
                           __ATOMIC_RELAXED);
    return sum + last;
}

int main(void)
{
    long sum = 0;
#pragma omp parallel
    {
#pragma omp single
        {
            create();
            if (omp_get_num_threads() > 1)
                detach();
            sum = sum_in_tasks(30);
        }
        in_region();
    }
    printf("%ld\n", sum);
}
