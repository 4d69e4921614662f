/* A lane's recent past. */
#pragma once

#include "analysis/waits/lanes.h"

enum {
    REMEMBERED_PEERS = 32,
    REMEMBERED_GROUPS = 8,
    REMEMBERED_HEAD_STARTS = 4,
};

/* In place of a path. The first is a bit, beside the number of the wait on its lane. */
#define OWN_WAIT 0x80000000U
#define UNKNOWN_WAIT NONE
/* A bit beside a path: the stretch is a sample of work that other stretches hold. */
#define SAMPLED 0x40000000U

/* Just after so many of a lane's stretches. */
struct position {
    uint32_t lane, count;
};

struct stretch {
    int64_t end;
    float span, nanoseconds; /* it fills so much of the span before its end */
    uint32_t path;
    struct position awaited; /* by a wait */
};

/* A lane at `own` could not have gone on before another had come to `theirs`. */
struct level {
    uint64_t with; /* 1 + a lane, or a group's key */
    int64_t own, theirs;
};

/* Work that a lane had done before one of its waits, and that the late lane had yet to do. */
struct head_start {
    uint32_t path, wait;
    float nanoseconds, waited;
};

/* Set `capacity` to a power of two, and zero the rest. */
struct history {
    uint32_t capacity, count;
    LIST_OF(struct stretch) ring;
    int64_t known_since;
    struct head_start head_starts[REMEMBERED_HEAD_STARTS];
    struct level groups[REMEMBERED_GROUPS], peers[REMEMBERED_PEERS];
};

static inline struct stretch *remember(struct history *history, uint32_t path, int64_t begin,
                                       int64_t end, double nanoseconds)
{
    size_t at = history->count++ & (history->capacity - 1);
    if (at == history->ring.count) {
        RESERVE(history->ring, at + 1);
        history->ring.count++;
    } else if (history->ring.items[at].end > history->known_since) {
        history->known_since = history->ring.items[at].end;
    }
    history->ring.items[at] =
        (struct stretch){end, (float)(end - begin), (float)nanoseconds, path, {NONE, 0}};
    return &history->ring.items[at];
}

/* The last of the first `count` stretches; NULL if it is not held. */
static inline const struct stretch *stretch_before(const struct history *history, uint32_t count)
{
    return history->count - count < history->ring.count
               ? &history->ring.items[(count - 1) & (history->capacity - 1)]
               : NULL;
}

static inline void note_level(struct history *history, uint32_t other, int64_t own, int64_t theirs)
{
    struct level *level = &history->peers[other % REMEMBERED_PEERS];
    if (level->with != other + 1ULL || own >= level->own)
        *level = (struct level){other + 1ULL, own, theirs};
}

/* For when all lanes are at one place in the program. */
static inline void forget_head_starts(struct history *history)
{
    memset(history->head_starts, 0, sizeof history->head_starts);
}

static inline void note_group_level(struct history *history, uint64_t group, int64_t time)
{
    history->groups[group % REMEMBERED_GROUPS] = (struct level){group, time, time};
}
