/* How calls of different threads depend on each other. doc/format/syncs.md has the layout. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/format/varint.h"

#define SECTION_CALL_SITES "call-sites"
#define SECTION_SYNCS "syncs"

/* What a call does that another thread may wait for, or that waits for one. The numbers are stored.
 */
enum sync_kind {
    SYNC_NONE,
    SYNC_SITE,  /* in a trace, before a call's others: the peer is its site, the number its ticks */
    SYNC_START, /* MPI_Init, after which the ranks are level */

    /* The peer is a rank, the object a communicator and a tag, and the number a request. */
    SYNC_SEND,
    SYNC_HELD_SEND, /* it may not complete before it is being received */
    SYNC_POST,      /* of a receive; the peer is -1 if the source or the tag is left open */
    SYNC_RECEIVE,
    SYNC_COMPLETE, /* a held send completes, or a receive is cancelled */
    /* One-sided posts and completions are messages that a trace has no other record of. */
    SYNC_NOTIFY,
    SYNC_AWAIT, /* it may wait for a notice that a later call takes */
    SYNC_NOTIFIED,

    /* Collectives. The peer is the number of members, and the number counts those of the object. */
    SYNC_MEET_ALL,
    SYNC_MEET_AS_SOURCE, /* the root of a broadcast or a scatter */
    SYNC_MEET_SOURCE,    /* their other members */
    SYNC_MEET_SOME,      /* it needs only some of the members, or none */
    SYNC_ARRIVE,         /* this and the next begin a non-blocking one; its end has no members */
    SYNC_ARRIVE_AS_SOURCE,

    /* The object is a team, and the peer its size. */
    SYNC_FORK,
    SYNC_WAKE, /* a worker has been idle until the fork */
    SYNC_TEAM_BARRIER,
    SYNC_JOIN, /* a worker reaches the closing barrier, of whose end it hears nothing */

    /* The object is a lock. The peer is the rank whose window it guards, or -1 among threads. */
    SYNC_ACQUIRE,
    SYNC_RELEASE,

    /* Of the work before the call. The object is its stack, and the number its microseconds. */
    SYNC_SAMPLE,
    SYNC_KIND_COUNT
};

struct sync {
    enum sync_kind kind;
    int32_t peer;
    uint32_t object;
    uint64_t number;
};

/* The object of a communicator's collectives, with a tag of 0, or of its messages. */
static inline uint32_t sync_object(uint64_t communicator, int tag)
{
    return (uint32_t)communicator ^ (uint32_t)tag;
}

enum {
    LONGEST_SYNC = 4 * LONGEST_VARINT
};

static inline unsigned char *put_sync(unsigned char *out, struct sync sync)
{
    out = put_varint(put_varint(out, sync.kind), (uint32_t)sync.peer + 1);
    return put_varint(put_varint(out, sync.object), sync.number);
}
