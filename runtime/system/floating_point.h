/* The floating-point flags, traps and rounding are the program's. <fenv.h> would need libm. */
#pragma once

#include <stdint.h>

/* Turns traps off and rounds to nearest. Returns the state to restore. */
static inline uint64_t profrt_hold_floating_point(void)
{
#if defined(__x86_64__)
    uint32_t state, quiet = 0x1F80;
    __asm__ volatile("stmxcsr %0; ldmxcsr %1" : "=m"(state) : "m"(quiet) : "memory");
    return state;
#elif defined(__aarch64__)
    uint64_t control, status;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr; msr fpcr, xzr"
                     : "=r"(control), "=r"(status)
                     :
                     : "memory");
    return control << 32 | (uint32_t)status;
#else
    return 0;
#endif
}

static inline void profrt_restore_floating_point(uint64_t state)
{
#if defined(__x86_64__)
    uint32_t word = (uint32_t)state;
    __asm__ volatile("ldmxcsr %0" : : "m"(word) : "memory");
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0; msr fpsr, %1"
                     :
                     : "r"(state >> 32), "r"(state & UINT32_MAX)
                     : "memory");
#else
    (void)state;
#endif
}
