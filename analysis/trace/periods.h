/* Finds, among a thread's delays, those of like length that come at a steady rate. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "instrumentor/support/memory.h"

/* A stretch of computing that took longer than it usually does. Times are in nanoseconds. */
struct delay {
    double time;   /* the stretch's start */
    double usual;  /* its usual duration, so the delay began within this much of `time` */
    double length; /* by how much it took longer */
    unsigned length_class;
    uint32_t region;
    uint32_t place;   /* which of the thread's stretches it is */
    uint64_t ordinal; /* how many times that stretch had run before */
    bool is_explained;
};

typedef LIST_OF(struct delay) delay_list;

struct recurrence {
    double length, period; /* the median, and the mean */
    size_t count;
    double total;
    /* If it strikes one stretch after a fixed number of turns: that number, else 0. */
    uint64_t every_turns;
    uint32_t region; /* of that stretch */
};

/* Delays of one class differ in length by a factor of at most the square root of 2. */
enum {
    DELAY_CLASSES = 96,
    MOST_DELAYS_OF_A_CLASS = 4096, /* that are worth collecting */
};
unsigned delay_class(double length);

/* Takes the strongest recurrence among the delays not yet explained, which are in order of time,
   and marks its members. False if there is none that chance would not give. */
bool take_recurrence(delay_list *delays, double duration, struct recurrence *found);
