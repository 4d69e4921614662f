/* What made one lane later than another that waited for it.

   The two are compared from the last moment at which they were level, and what the late one did for
   longer is its delay. If it waited too, its work before that wait held nobody up. Then the chains
   that lead to the two lanes are compared, which cross to the awaited lane at each wait, back to
   where they meet. If that is too far, the late lane's waits take their part of the blame, and pass
   it on to whatever caused them.

   A lane that overlaps work with a message may wait for less, and make up for it at the next call
   while the late one does that same work. That part is blamed on what caused the first wait. */
#pragma once

#include "analysis/waits/history.h"

struct share {
    uint32_t lane, path;
    float part;
};

/* Starts zeroed, and is reused. The parts that are missing from 1 are unexplained. */
struct blame {
    LIST_OF(struct share) shares;
    LIST_OF(struct share) samples; /* of the work compared; the waiting side's are negative */
    /* To each nanosecond of the late lane's waits from `first_wait` to `last_wait`. */
    float passed_on;
    uint32_t first_wait, last_wait;
    /* The same to one earlier wait of the waiting lane. */
    float passed_back;
    uint32_t earlier_wait;

    LIST_OF(struct comparison) by_path;
    LIST_OF(uint32_t) touched;
    LIST_OF(uint32_t) same_path; /* for each share, the one before with its path */
};

struct lateness {
    struct position waiter, late;
    int64_t start, ready; /* of the wait */
    uint32_t number;      /* of the wait on its lane */
    bool is_from_start;   /* only what the late lane did during the wait counts, as with a lock */
};

/* `histories` are by lane. */
void find_blame(struct blame *blame, size_t path_count, struct history *histories,
                const struct lateness *lateness);
void blame_free(struct blame *blame);
