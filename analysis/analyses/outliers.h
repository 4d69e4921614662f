/* Classes of threads that spend their time alike, and the threads that fit no class.

   The distance between two threads is the time that one spends where the other does not, as a
   fraction of the longest thread's time. */
#pragma once

#include "analysis/analyses/survey.h"

#define USUAL_TOLERANCE 0.03

enum {
    MOST_TRAITS = 3
};

/* The regions that most set something apart, with their amounts. */
struct traits {
    size_t count;
    struct trait {
        uint32_t region;
        double amount, usual;
    } items[MOST_TRAITS];
};

struct thread_class {
    thread_list members;
    const struct thread *exemplar; /* the member nearest to the class's median */
    double radius;                 /* the members' median distance from that median */
    struct traits traits;          /* against the first class; for that class, its largest */
};

struct outlier {
    const struct thread *thread;
    size_t nearest_class;
    double distance;
    struct traits traits; /* against that class */
};

/* The amounts that threads are compared by. */
struct yardstick {
    size_t metric;
    bool is_inclusive;
};

struct outliers {
    struct yardstick yardstick;
    size_t thread_count;
    LIST_OF(struct thread_class) classes; /* the largest first */
    LIST_OF(struct outlier) outliers;     /* the farthest first */
};

/* Threads closer than the tolerance are never told apart. */
struct outliers outliers_of(struct run *run, double tolerance);

/* The same for a shared pass over the threads of a survey that has totals, and by any amounts.
   Inclusive ones overlap, so a difference then counts once for each routine that it lies under. */
struct visitor outliers_begin(const struct survey *survey, struct yardstick yardstick);
struct outliers outliers_finish(struct visitor visitor, double tolerance);
void outliers_free(struct outliers *outliers);
