/* The HTML report of many ranks, and of many routines. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "test/support/bench.h"
#include "test/support/browser.h"
#include "test/support/large_profile.h"

static void measure(const char *title, int ranks, int routines)
{
    generate_large_profile("large", ranks, routines);
    report_figure(title, best_of(2, "prof html large").wall, "s", 0);
    report_figure("  its size", strtod(must_run("wc -c <report.html").output, NULL) / 1e6, "MB",
                  10);
    if (browser_absence()) {
        printf("  not opened: %s\n", browser_absence());
        return;
    }
    double opening = INFINITY, slowest = INFINITY;
    for (int try = 0; try < 3; try++) {
        char *rest;
        opening = fmin(opening, strtod(must_run(IN_BROWSER "timing").output, &rest));
        slowest = fmin(slowest, strtod(rest, NULL));
    }
    report_figure("  until Chromium shows it", opening, "s", 2);
    report_figure("  its slowest view", slowest, "s", 0);
}

void run_benchmarks(void)
{
    measure("prof html, 4,096 ranks x 1,000 routines", 4096, 1000);
    measure("prof html, 2 ranks x 200,000 routines", 2, 200000);
}
