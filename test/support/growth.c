#include "test/support/growth.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Less is lost in the noise of the run of size 0. */
#define LEAST_SECONDS 0.01

static struct worst {
    const char *what, *unit;
    double target, value;
    const char *where;
} worsts[] = {
    {.what = "most growth in time", .unit = "x", .target = MOST_GROWTH},
    {.what = "most growth in memory", .unit = "x", .target = 12}, /* tables double */
    {.what = "longest", .unit = "s"},
    {.what = "largest", .unit = "MB"},
};
static int count;

bool is_wanted(const char *title)
{
    return strstr(title, getenv("AXES") ?: "");
}

void print_growth(struct growth growth)
{
    static bool has_heading;
    if (!has_heading)
        printf("  %8s %8s %7s %8s %15s\n", "size", "seconds", "MB", "us each",
               "growth of time, memory");
    has_heading = true;
    printf("  %8d %8.3f %7.0f %8.2f %6.1fx %6.1fx  %s\n", growth.size, growth.seconds,
           growth.bytes / 1e6, 1e6 * growth.seconds / growth.size, growth.of_time, growth.of_memory,
           growth.title);
    fflush(stdout);
}

void note_growth(struct growth growth)
{
    const double values[] = {growth.of_time, growth.of_memory, growth.seconds, growth.bytes / 1e6};
    for (size_t i = 0; i < LENGTH(worsts); i++) {
        if (values[i] > worsts[i].value) {
            worsts[i].value = values[i];
            worsts[i].where = growth.title;
        }
    }
    count++;
}

void measure_growth(const char *title, int usual, cost_function *cost_of, const void *subject)
{
    if (!is_wanted(title))
        return;
    double empty = cost_of(subject, 0, 2).cpu;
    struct outcome small = cost_of(subject, usual, 2), large = cost_of(subject, 10 * usual, 1);
    double unit = fmax(small.cpu - empty, LEAST_SECONDS);
    if (large.cpu - empty > MOST_GROWTH * unit * 0.75 && large.cpu < 1)
        large.cpu = fmin(large.cpu, cost_of(subject, 10 * usual, 2).cpu);
    double seconds = fmax(large.cpu - empty, 0);
    struct growth growth = {title,          10 * usual,
                            seconds,        large.peak_memory,
                            seconds / unit, large.peak_memory / small.peak_memory};
    print_growth(growth);
    note_growth(growth);
}

void report_growth(void)
{
    report_figure("cases measured", count, "", 0);
    for (const struct worst *worst = worsts; worst < worsts + LENGTH(worsts); worst++)
        if (worst->where)
            report_figure(text_of("%s: %s", worst->what, worst->where), worst->value, worst->unit,
                          worst->target);
}
