/* Finds what each call had to wait for. A call is begun, which tells others of its sends, arrivals
   and releases. When its end is due, its needs are looked up, and then it is ended. */
#pragma once

#include "analysis/waits/lanes.h"
#include "analysis/waits/wait_kinds.h"

/* A moment on a lane: as it was, and as it would be after a change. */
struct point {
    int64_t time, predicted;
    uint32_t lane;
    uint32_t stretches; /* of its history by then */
};

#define NO_POINT ((struct point){INT64_MIN, INT64_MIN, NONE, 0})

/* What one call depends on. */
struct needs {
    int64_t start, end; /* of the call */
    int64_t horizon;    /* nothing later can have been needed; clocks may put it past the end */
    bool is_last_try;

    struct point latest;
    enum wait_kind kind;
    int64_t predicted;           /* the latest of the points after the change */
    bool is_missing;             /* something is unknown, but may yet turn up */
    bool is_unknown;             /* something is, and will stay so */
    bool is_from_start;          /* as in struct lateness */
    bool is_overlapped;          /* it ends a non-blocking collective */
    uint64_t group;              /* all of whose members were level at `latest`; or 0 */
    LIST_OF(struct point) peers; /* what single lanes had to have reached */
};

/* A point that the call cannot end before. */
static inline void need(struct needs *needs, struct point point, enum wait_kind kind)
{
    if (point.time > needs->latest.time) {
        needs->latest = point;
        needs->kind = kind;
    }
    if (point.predicted > needs->predicted)
        needs->predicted = point.predicted;
}

/* One that it need not have waited for, but did, to judge by the times. */
static inline void may_need(struct needs *needs, struct point point, enum wait_kind kind)
{
    if (point.time > needs->start && point.time <= needs->end)
        need(needs, point, kind);
}

/* What the links know of a lane. */
struct party {
    const struct lane_call *call;
    struct point begun; /* the start of that call */
    int32_t rank;       /* or -1 */
    uint32_t process;
    uint32_t bursts;                   /* counts up at each gap */
    int64_t burst_start;               /* calls that ended sooner are not in the lane */
    LIST_OF(uint32_t) sides, meetings; /* that the call ends */
    bool lacks_links;                  /* the call has a sync that could not be followed */
    bool has_woken;
    struct point joined; /* at a closing barrier */
    uint32_t joined_meeting, next_joined, joined_path;
    struct lane_site *joined_site;
};

/* Numbers items, and takes numbers back. */
#define POOL_OF(type)            \
    struct {                     \
        LIST_OF(type) all;       \
        LIST_OF(uint32_t) spare; \
    }
#define POOL_TAKE(pool, ...)                                                           \
    ({                                                                                 \
        uint32_t taken = (pool).spare.count ? (pool).spare.items[--(pool).spare.count] \
                                            : (uint32_t)(pool).all.count++;            \
        RESERVE((pool).all, (pool).all.count);                                         \
        (pool).all.items[taken] = (__VA_ARGS__);                                       \
        taken;                                                                         \
    })
#define POOL_HOLDS(pool) ((pool).all.count - (pool).spare.count)

enum {
    MOST_HELD = 1 << 20 /* messages or collectives of which one end has yet to come */
};
