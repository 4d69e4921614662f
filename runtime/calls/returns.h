/* A timed function returns by way of a stub, and each stub stands for one return address for good.
   So the way back never depends on what a thread remembers: longjmp, coroutines and functions that
   return twice can at worst confuse the profile. The stubs have unwinding rules, for exceptions.

   The assembly files include this too. */
#pragma once

#define RETURN_STUBS 65536
#define RETURN_STUB_SIZE 16
/* On x86-64 a stub calls the function, pushes its return address, and jumps to the exit. */
#define RETURN_STUB_PUSHED_AT 10

#ifndef __ASSEMBLER__
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/calls/function.h"

extern const uint8_t return_stubs[RETURN_STUBS][RETURN_STUB_SIZE]
    __attribute__((visibility("hidden")));
extern _Atomic uintptr_t return_addresses[RETURN_STUBS] __attribute__((visibility("hidden")));
extern _Atomic uintptr_t returning_functions[RETURN_STUBS] __attribute__((visibility("hidden")));

static inline bool is_return_stub(uintptr_t address)
{
    return address - (uintptr_t)return_stubs < sizeof return_stubs;
}

static inline _Atomic uintptr_t *return_address_of(uintptr_t stub)
{
    return &return_addresses[(stub - (uintptr_t)return_stubs) / RETURN_STUB_SIZE];
}

static inline const struct function *function_behind(uintptr_t stub)
{
    return (const struct function *)returning_functions[return_address_of(stub) - return_addresses];
}

static inline unsigned pushed_in_return_stub(uintptr_t stub)
{
#if defined(__x86_64__)
    return stub % RETURN_STUB_SIZE >= RETURN_STUB_PUSHED_AT ? sizeof stub : 0;
#else
    (void)stub;
    return 0;
#endif
}

static inline bool holds_or_takes(_Atomic uintptr_t *entry, uintptr_t value)
{
    uintptr_t found = atomic_load_explicit(entry, memory_order_relaxed);
    return __builtin_expect(found == value, 1) ||
           (!found && (atomic_compare_exchange_strong(entry, &found, value) || found == value));
}

/* For a return to `address` from `function`. The two arrays are their own hash table, in which
   neighbours share pages. 0 if it is full. */
static inline uintptr_t return_stub_for(uintptr_t address, const struct function *function)
{
    enum {
        MOST_TRIES = 32,
        STRIDE = 4099
    };
    size_t at = (address >> 2) + (address >> 18) * 0x9E37 + function->index;
    for (int tries = 0; tries < MOST_TRIES; tries++, at += STRIDE)
        if (holds_or_takes(&return_addresses[at % RETURN_STUBS], address) &&
            holds_or_takes(&returning_functions[at % RETURN_STUBS], (uintptr_t)function))
            return (uintptr_t)return_stubs[at % RETURN_STUBS];
    return 0;
}
#endif
