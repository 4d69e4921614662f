/* The kernel's event behind a counter, by whose overflows the counter is sampled. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>

/* A preset that adds or subtracts several events goes by the first. False if the counter is not one
   of the processor's or the kernel's own. */
bool find_overflow_event(const char *name, struct perf_event_attr *event);
