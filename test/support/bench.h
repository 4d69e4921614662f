/* What every benchmark shares. A program defines run_benchmarks, which starts in an empty directory
   with the built commands in PATH. Figures are ratios within one run, each the best of several. */
#pragma once

#include <time.h>

#include "config.h"
#include "test/support/shell.h"

void run_benchmarks(void);

/* Runs a command that must succeed. */
struct outcome must_run(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The least wall time, CPU time and memory over `tries` runs. */
struct outcome best_of(int tries, const char *command);

/* The least of the numbers that a command prints first on `tries` runs. */
double least_printed(int tries, const char *command);

double nanoseconds_on(clockid_t clock);

/* C, in nanoseconds: a call of an empty function that reads the cycle counter twice. */
double unit_nanoseconds(void);

/* A target of 0 means that there is none, as for a peer. */
void report_figure(const char *what, double value, const char *unit, double target);

/* Reports nanoseconds in units of C. */
void report_in_units(const char *what, double nanoseconds, double target);
