/* Counters are read in groups: one for each PAPI component in use, and one for the kernel's generic
   events where PAPI cannot reach them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/format/format.h"

/* Out of the way of the numbers that a program gets, even after it has closed them all. */
enum {
    LOWEST_DESCRIPTOR = 512
};

struct group {
    const struct group_methods *methods;
    int component;
    int count;
    int codes[MAX_METRICS];
    int places[MAX_METRICS]; /* among all the chosen counters */
};

/* A group, counting on one thread. */
struct open_group {
    int handles[MAX_METRICS];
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
