/* A lock that is async-signal-safe, and that a fatal-signal handler may try, because it knows its
   holder. Waiters sleep in the kernel: thousands that polled would starve the holder. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

/* Starts zeroed. */
struct prof_mutex {
    atomic_uint state;
    const void *_Atomic holder;
};

/* Call with signals blocked. False if this thread holds it already, which means that it crashed
   while it did. */
bool profrt_mutex_take(struct prof_mutex *mutex);
void profrt_mutex_release(struct prof_mutex *mutex);
