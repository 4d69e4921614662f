#include "runtime/system/mutex.h"

#include "runtime/system/system.h"

enum {
    FREE,
    HELD,
    AWAITED
};

/* Its address stands for the thread. */
static __thread char self;

bool profrt_mutex_take(struct prof_mutex *mutex)
{
    if (atomic_load_explicit(&mutex->holder, memory_order_relaxed) == &self)
        return false;
    if (!atomic_compare_exchange_strong(&mutex->state, &(unsigned){FREE}, HELD))
        while (atomic_exchange(&mutex->state, AWAITED) != FREE)
            profrt_wait_while(&mutex->state, AWAITED, FOR_EVER);
    atomic_store_explicit(&mutex->holder, &self, memory_order_relaxed);
    return true;
}

void profrt_mutex_release(struct prof_mutex *mutex)
{
    atomic_store_explicit(&mutex->holder, NULL, memory_order_relaxed);
    if (atomic_exchange(&mutex->state, FREE) == AWAITED)
        profrt_wake(&mutex->state, 1);
}
