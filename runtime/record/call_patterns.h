/* The patterns of PROF_CALLS. Every part that measures functions by name reads this one list, so
   that a pattern is reported as matching nothing only if none of them has used it. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

struct call_pattern {
    struct call_pattern *next;
    const char *text;        /* as the user wrote it */
    const char *library;     /* what comes before a single colon, or NULL */
    const char *function;    /* the rest */
    atomic_bool has_matched; /* set by the part that finds a function for it */
};

/* In the order given; NULL if there are none. Call once the settings are read. */
struct call_pattern *profrt_call_patterns(void);

/* Set if PROF_SELECT_FILE has an include list, which chooses functions too. */
extern bool profrt_selection_has_includes;
