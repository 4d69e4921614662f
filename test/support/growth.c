#include "test/support/growth.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct worst {
    const char *what, *unit;
    double target, value;
    const char *where;
} worsts[] = {
    {.what = "most growth in time", .unit = "x", .target = MOST_GROWTH},
    {.what = "most growth in memory", .unit = "x", .target = 12},
    {.what = "longest", .unit = "s"},
    {.what = "largest", .unit = "MB"},
};
static int count;

void note_growth(const char *title, double time_growth, double memory_growth, double seconds,
                 double bytes)
{
    const double values[] = {time_growth, memory_growth, seconds, bytes / 1e6};
    for (size_t i = 0; i < LENGTH(worsts); i++) {
        if (values[i] > worsts[i].value) {
            worsts[i].value = values[i];
            worsts[i].where = title;
        }
    }
    count++;
}

void measure_growth(const char *title, int usual, cost_function *cost_of, const void *subject)
{
    if (!strstr(title, getenv("AXES") ?: ""))
        return;
    if (!count)
        printf("  %-36s %-34s %15s\n  %-36s %8s %8s %7s %8s %7s %7s\n", "",
               "    at ten times the usual size", "growth of", "", "size", "seconds", "MB",
               "us each", "time", "memory");
    double empty = cost_of(subject, 0, 2).cpu;
    struct outcome small = cost_of(subject, usual, 2), large = cost_of(subject, 10 * usual, 1);
    double unit = fmax(small.cpu - empty, LEAST_SECONDS);
    if (large.cpu - empty > MOST_GROWTH * unit * 0.75 && large.cpu < 1)
        large.cpu = fmin(large.cpu, cost_of(subject, 10 * usual, 2).cpu);
    double seconds = fmax(large.cpu - empty, 0), memory = large.peak_memory / small.peak_memory;
    printf("  %-36s %8d %8.3f %7.0f %8.2f %7.1f %7.1f\n", title, 10 * usual, seconds,
           large.peak_memory / 1e6, 1e5 * seconds / usual, seconds / unit, memory);
    fflush(stdout);
    note_growth(title, seconds / unit, memory, seconds, large.peak_memory);
}

void report_growth(void)
{
    report_figure("cases measured", count, "", 0);
    for (const struct worst *worst = worsts; worst < worsts + LENGTH(worsts); worst++)
        if (worst->where)
            report_figure(text_of("%s: %s", worst->what, worst->where), worst->value, worst->unit,
                          worst->target);
}
