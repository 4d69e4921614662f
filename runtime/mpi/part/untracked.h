/* Memory that is soon freed, out of sight of the heap tracker. */
#pragma once

#include <stdatomic.h>
#include <stdlib.h>

#include "runtime/system/lock.h"

static inline void *untracked_malloc(size_t size)
{
    profrt_busy++;
    atomic_signal_fence(memory_order_seq_cst); /* compilers take it that malloc reads no variable */
    void *memory = malloc(size);
    atomic_signal_fence(memory_order_seq_cst);
    profrt_busy--;
    return memory;
}

static inline void untracked_free(void *memory)
{
    profrt_busy++;
    atomic_signal_fence(memory_order_seq_cst);
    free(memory);
    atomic_signal_fence(memory_order_seq_cst);
    profrt_busy--;
}
