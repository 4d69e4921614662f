/* The stack from which the program called a tracker's hook, as a number that an event can keep.
   These are the sampler's stacks, in a tree of their own for each thread. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "runtime/sampling/call_origin.h"

/* Each kind of call remembers its own last stack, so that calls which alternate stay cheap. */
enum call_kind {
    CALL_ALLOCATES,
    CALL_FREES,
    CALL_DOES_IO,
    CALL_ASKS_DEVICE,
    CALL_KINDS
};

#pragma GCC visibility push(default)

/* How often the program has closed a library, whose addresses may then mean something else. */
extern atomic_uint profrt_unloads;

/* For a tracker's `start`. */
void profrt_call_stacks_start(void);

uint32_t profrt_call_stack_from(enum call_kind kind, const struct call_origin *origin);

/* Was the thread's last allocation made as the program was loaded, with no code on the stack but
   that of these libraries? */
bool profrt_allocated_in_constructor_of(const char *const *libraries);

#pragma GCC visibility pop

/* 1 + the index of the stack's node; 0 if it is unknown. The thread must have a record. Keeps
   errno, and is async-signal-safe. */
static inline __attribute__((always_inline)) uint32_t profrt_call_stack(enum call_kind kind)
{
#if defined(__x86_64__)
    struct call_origin origin;
    __asm__ volatile("mov %%rsp, %1; mov %%rbp, %2; mov %%rbx, %3; lea 0(%%rip), %0"
                     : "=r"(origin.counter), "=m"(origin.stack), "=m"(origin.frame),
                       "=m"(origin.spare));
    return profrt_call_stack_from(kind, &origin);
#elif defined(__aarch64__)
    struct call_origin origin;
    __asm__ volatile("mov %0, sp; str %0, %1; str x29, %2; str x19, %3; adr %0, ."
                     : "=&r"(origin.counter), "=m"(origin.stack), "=m"(origin.frame),
                       "=m"(origin.spare)
                     :
                     : "x30");
    return profrt_call_stack_from(kind, &origin);
#else
    (void)kind;
    return 0;
#endif
}
