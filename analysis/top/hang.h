/* Which ranks the others are waiting for; doc/top.md gives the rules. */
#pragma once

#include "analysis/top/positions.h"

#define LONG_WAIT 1.0 /* seconds in one MPI call */

enum hang_kind {
    NO_HANG,
    HANG_ON_OTHERS, /* some ranks wait in MPI, and the culprits do not */
    HANG_IN_CIRCLE, /* some wait for each other */
    HANG_OF_ALL,    /* all wait, in MPI or, outside a job, asleep */
};

typedef LIST_OF(int) rank_list;

struct hang {
    enum hang_kind kind;
    rank_list waiting;
    double seconds;     /* the shortest of their waits */
    rank_list circle;   /* each waits for the next, and the last for the first */
    rank_list culprits; /* none if no rank differs from the rest */
};

struct hang find_hang(const struct positions *positions);
void hang_free(struct hang *hang);

/* The ranks that one in MPI is known to wait for. The caller frees `items`. */
rank_list ranks_awaited_by(const struct positions *positions, const struct position *position);
