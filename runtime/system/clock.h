/* Time is kept in ticks: of the cycle counter where it is invariant, else nanoseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

/* In nanoseconds. */
#define MILLISECOND 1000000LL
#define SECOND 1000000000LL

struct prof_clock {
    bool uses_cycles;
    int64_t start_ticks;
    int64_t start_monotonic; /* nanoseconds, as is the next */
    int64_t start_unix;
};

extern struct prof_clock profrt_clock;

/* Slower, but true even where the program has a clock_gettime of its own, with a simulated time. */
int64_t profrt_kernel_nanoseconds(clockid_t clock);

/* Set on the watcher. Before glibc 2.31, clock_gettime works only on the C library's threads. */
extern __thread bool profrt_clock_asks_kernel;

static inline int64_t profrt_nanoseconds(clockid_t clock)
{
    if (profrt_clock_asks_kernel)
        return profrt_kernel_nanoseconds(clock);
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static inline int64_t profrt_cycles(void)
{
#if defined(__x86_64__)
    return (int64_t)__builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    int64_t cycles;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(cycles));
    return cycles;
#else
    return 0;
#endif
}

static inline int64_t profrt_ticks(void)
{
    return __builtin_expect(profrt_clock.uses_cycles, 1) ? profrt_cycles()
                                                         : profrt_nanoseconds(CLOCK_MONOTONIC);
}

/* The kernel's kinds of CPU clock. The first two advance at its ticks. */
enum cpu_clock {
    CPU_USER_AND_SYSTEM,
    CPU_USER,
    CPU_EXACT
};

/* Of a thread of the process, or with 0 of the caller. One that has ended reads 0. */
static inline clockid_t profrt_cpu_clock(pid_t thread, enum cpu_clock kind)
{
    return (clockid_t)(~(unsigned)thread << 3 | 4U | kind);
}

void profrt_clock_choose(void);

/* Makes now the start of the process. */
void profrt_clock_restart(void);

/* The rate over the run so far, so that start-up needs no calibration. */
double profrt_nanoseconds_per_tick(void);
