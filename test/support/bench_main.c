/* The sandbox and the arithmetic of the benchmarks. */
#include <err.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/system/clock.h"
#include "test/support/bench.h"

struct outcome must_run(const char *format, ...)
{
    char command[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(command, sizeof command, format, values);
    va_end(values);
    struct outcome outcome = shell("%s", command);
    if (outcome.status)
        errx(1, "status %d from: %s\n%s", outcome.status, command, outcome.errors);
    return outcome;
}

struct outcome best_of(int tries, const char *command)
{
    struct outcome best = must_run("%s", command);
    while (--tries) {
        struct outcome next = must_run("%s", command);
        best.wall = fmin(best.wall, next.wall);
        best.cpu = fmin(best.cpu, next.cpu);
        best.peak_memory = fmin(best.peak_memory, next.peak_memory);
    }
    return best;
}

double least_printed(int tries, const char *command)
{
    double least = INFINITY;
    while (tries--)
        least = fmin(least, strtod(must_run("%s", command).output, NULL));
    return least;
}

__attribute__((noinline)) static int64_t read_clock_twice(void)
{
    int64_t start = profrt_cycles();
    return profrt_cycles() - start;
}

double nanoseconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

double unit_nanoseconds(void)
{
    enum {
        CALLS = 2000000
    };
    static double least = INFINITY;
    static volatile int64_t sink;
    for (int round = isinf(least) ? 0 : 10; round < 10; round++) {
        double start = nanoseconds_on(CLOCK_THREAD_CPUTIME_ID);
        for (int i = 0; i < CALLS; i++)
            sink = read_clock_twice();
        least = fmin(least, (nanoseconds_on(CLOCK_THREAD_CPUTIME_ID) - start) / CALLS);
    }
    (void)sink;
    return least;
}

void report_figure(const char *what, double value, const char *unit, double target)
{
    printf("  %-62s %8.3g %-3s", what, value, unit);
    if (target > 0)
        printf("  target %-5g %s", target, value <= target ? "met" : "MISSED");
    putchar('\n');
    fflush(stdout);
}

void report_in_units(const char *what, double nanoseconds, double target)
{
    report_figure(text_of("%s (%.1f ns)", what, nanoseconds), nanoseconds / unit_nanoseconds(), "C",
                  target);
}

int main(int argc, char **argv)
{
    (void)argc;
    prepare_sandbox();
    atexit(remove_sandbox);
    enter_new_directory();
    printf("%s (C = %.1f ns)\n", basename(argv[0]), unit_nanoseconds());
    run_benchmarks();
    return 0;
}
