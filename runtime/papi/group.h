/* Counters are read in groups: one for each PAPI component in use, and one for the kernel's generic
   events where PAPI cannot reach them. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/format/format.h"

#define COUNTER_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

struct group {
    const struct group_methods *methods;
    int component;
    bool is_node_wide;
    double joules_per_count; /* of the first counter; 0 if it does not count energy */
    int count;
    int codes[MAX_METRICS];
    int places[MAX_METRICS]; /* among all the chosen counters */
};

/* A group, counting on one thread. */
struct open_group {
    int handles[MAX_METRICS];
    int leader;                /* the kernel's descriptor that has COUNTER_TIMES, or -1 */
    uint64_t enabled, running; /* those times, as last noted */
};

struct group_methods {
    /* Returns NULL, or why it cannot. */
    const char *(*open)(const struct group *group, struct open_group *open);
    bool (*read)(const struct group *group, struct open_group *open, long long *counts);
    /* An inherited group still counts the parent process, and must not be stopped. */
    void (*close)(const struct group *group, struct open_group *open, bool inherited);
};

/* Each fills in the methods, the component and the first code for a counter's name, and returns
   NULL; or returns why it does not know the name. */
const char *find_papi_event(const char *name, struct group *single);
const char *find_kernel_event(const char *name, struct group *single);

/* The cause to give when the kernel has refused a counter with this errno. */
const char *kernel_refusal(int error);

/* perf_event_open, with a descriptor that is out of the program's way. */
int open_counter(struct perf_event_attr *request, int thread, int processor, int leader);

/* Makes PAPI open its counters that way while this is set, and note their leader there. */
void hook_papi(void);
extern __thread struct open_group *group_in_papi __attribute__((tls_model("global-dynamic")));

/* For how much of the time the counters ran. Async-signal-safe. */
struct prof_encoding;
void note_coverage(struct open_group *open);
void forget_coverage(void);
void encode_coverage(struct prof_encoding *encoding);

void describe_node_wide(const char *name, double joules_per_count);

/* True for one thread on each node of a job. */
bool claim_node(void);
