#include "runtime/system/clock.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/format/scan.h"
#include "runtime/format/small_file.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#define CLOCK_SOURCES "/sys/devices/system/clocksource/clocksource0/"

struct prof_clock profrt_clock;
__thread bool profrt_clock_asks_kernel;

static bool cycle_counter_is_invariant(void)
{
#if defined(__x86_64__)
    /* The kernel drops the counter from this list when it finds it unstable, or out of step between
       processors. Its choice comes before cpuid, which is slow in a virtual machine. */
    char sources[256];
    if (read_small_file(CLOCK_SOURCES "current_clocksource", sources, sizeof sources) &&
        !strcmp(sources, "tsc\n"))
        return true;
    if (read_small_file(CLOCK_SOURCES "available_clocksource", sources, sizeof sources) &&
        !scan_has_prefix(sources, "tsc ") && !strstr(sources, " tsc "))
        return false;
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && (edx & 1U << 8);
#elif defined(__aarch64__)
    return true; /* the architecture fixes the generic timer's rate */
#else
    return false;
#endif
}

int64_t profrt_kernel_nanoseconds(clockid_t clock)
{
    struct timespec time = {0};
    syscall(SYS_clock_gettime, clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

/* Reads both clocks at one moment. The tightest of a few tries leaves out any interruption. */
static void read_both(int64_t *ticks, int64_t *monotonic)
{
    int64_t tightest = INT64_MAX;
    *ticks = *monotonic = 0;
    for (int i = 0; i < 3; i++) {
        int64_t before = profrt_ticks();
        int64_t nanoseconds = profrt_kernel_nanoseconds(CLOCK_MONOTONIC);
        int64_t gap = profrt_ticks() - before;
        if (gap < tightest) {
            tightest = gap;
            *ticks = before + gap / 2;
            *monotonic = nanoseconds;
        }
    }
}

void profrt_clock_choose(void)
{
    profrt_clock.uses_cycles = cycle_counter_is_invariant();
}

void profrt_clock_restart(void)
{
    read_both(&profrt_clock.start_ticks, &profrt_clock.start_monotonic);
    profrt_clock.start_unix = profrt_kernel_nanoseconds(CLOCK_REALTIME);
}

double profrt_nanoseconds_per_tick(void)
{
    int64_t ticks, monotonic;
    read_both(&ticks, &monotonic);
    if (!profrt_clock.uses_cycles || ticks <= profrt_clock.start_ticks)
        return 1;
    return (double)(monotonic - profrt_clock.start_monotonic) /
           (double)(ticks - profrt_clock.start_ticks);
}
