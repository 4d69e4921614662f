/* Chooses the metrics, and reads the counters among them. */
#pragma once

#include "runtime/record/metric_list.h"
#include "runtime/record/record.h"
#include "runtime/record/tree.h"

struct perf_event_attr;

/* What the PAPI part exports, as `profrt_counter_source`. */
struct prof_counter_source {
    /* Adds a counter to those that `start` opens. Returns NULL, or why it cannot be counted. */
    const char *(*choose)(const char *name);
    /* Starts the chosen counters on the calling thread; NULL, with a cause, if it cannot. Sets a
       bit in `lacking` for each that another thread reads in its place. */
    void *(*start)(const char **cause, uint32_t *lacking);
    bool (*read)(void *set, int64_t *counts);
    void (*stop)(void *set);
    /* In the child of a fork, where sets still count the parent. */
    void (*forked)(void *set);
    /* Fills in the kernel's event that a counter mostly counts. False if it has none. Optional. */
    bool (*kernel_event)(unsigned counter, struct perf_event_attr *event);
};

void profrt_metrics_choose(void);
void profrt_counters_start(struct prof_thread *thread);
void profrt_counters_stop(struct prof_thread *thread);

/* For sampling a metric by its own overflows. Async-signal-safe. */
bool profrt_counter_event(unsigned metric, struct perf_event_attr *event);

/* Gives what the counters have counted since the last call to `node`, or with NULL to nobody. */
void profrt_counters_charge(struct prof_thread *thread, struct prof_node *node);

/* After a longjmp, which may have come from a signal handler that interrupted a read. */
void profrt_counters_abandon_read(void);
