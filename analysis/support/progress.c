#include "analysis/support/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define FIRST_DELAY 0.5
#define LATER_DELAY 0.1

static double next_showing;
static int shown_width;

void progress_show(const char *work, size_t done, size_t total)
{
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &clock);
    double now = (double)clock.tv_sec + (double)clock.tv_nsec / 1e9;
    if (now < next_showing)
        return;
    bool is_first = next_showing == 0;
    next_showing = now + (is_first ? FIRST_DELAY : LATER_DELAY);
    if (!is_first && isatty(STDERR_FILENO))
        shown_width = fprintf(stderr, "\rprof: %s, %3.0f%%", work,
                              total ? 100 * (double)done / (double)total : 0);
}

void progress_end(void)
{
    if (shown_width > 0)
        fprintf(stderr, "\r%*s\r", shown_width, "");
    shown_width = 0;
    next_showing = 0;
}
