/* A lock that a fatal-signal handler may try, because it knows its holder. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "runtime/core/lock.h"
#include "runtime/core/system.h"

typedef const void *_Atomic owned_lock;

/* Call with signals blocked. False if this thread holds it already, which means that it crashed
   while it did. */
static inline bool owned_lock_take(owned_lock *lock)
{
    const void *self = &profrt_busy, *holder = NULL;
    for (; !atomic_compare_exchange_strong(lock, &holder, self); holder = NULL) {
        if (holder == self)
            return false;
        profrt_sleep(20000);
    }
    return true;
}

static inline void owned_lock_release(owned_lock *lock)
{
    *lock = NULL;
}
