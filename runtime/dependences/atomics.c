/* The thread sanitizer's code calls a function for each atomic operation. These stand in for them,
   with the strongest order whatever was asked for. */
#include <stdbool.h>
#include <stdint.h>

#include "runtime/dependences/gate.h"

#define ORDER __ATOMIC_SEQ_CST

#define MODIFY(bits, name, builtin)                                                              \
    HOOK(uint##bits##_t, __prof_atomic##bits##_##name, uint##bits##_t *at, uint##bits##_t value) \
    {                                                                                            \
        return builtin(at, value, ORDER);                                                        \
    }

#define COMPARE_EXCHANGE(bits, strength)                                              \
    HOOK(int, __prof_atomic##bits##_compare_exchange_##strength, uint##bits##_t *at,  \
         uint##bits##_t *expected, uint##bits##_t value)                              \
    {                                                                                 \
        return __atomic_compare_exchange_n(at, expected, value, false, ORDER, ORDER); \
    }

#define ATOMICS(bits)                                                                    \
    HOOK(uint##bits##_t, __prof_atomic##bits##_load, const uint##bits##_t *at)           \
    {                                                                                    \
        return __atomic_load_n(at, ORDER);                                               \
    }                                                                                    \
    HOOK(uint##bits##_t, __prof_atomic##bits##_compare_exchange_val, uint##bits##_t *at, \
         uint##bits##_t expected, uint##bits##_t value)                                  \
    {                                                                                    \
        return __sync_val_compare_and_swap(at, expected, value);                         \
    }                                                                                    \
    COMPARE_EXCHANGE(bits, strong)                                                       \
    COMPARE_EXCHANGE(bits, weak)                                                         \
    MODIFY(bits, store, __atomic_exchange_n)                                             \
    MODIFY(bits, exchange, __atomic_exchange_n)                                          \
    MODIFY(bits, fetch_add, __atomic_fetch_add)                                          \
    MODIFY(bits, fetch_sub, __atomic_fetch_sub)                                          \
    MODIFY(bits, fetch_and, __atomic_fetch_and)                                          \
    MODIFY(bits, fetch_or, __atomic_fetch_or)                                            \
    MODIFY(bits, fetch_xor, __atomic_fetch_xor)                                          \
    MODIFY(bits, fetch_nand, __atomic_fetch_nand)

ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)

HOOK(void, __prof_atomic_fence, void)
{
    __sync_synchronize(); /* gcc warns of the atomic fence when this file is itself sanitized */
}
