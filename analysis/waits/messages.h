/* Pairs sends with receives as MPI does: in the order of sending and posting, on each channel. */
#pragma once

#include "analysis/waits/links.h"

enum {
    MOST_LINGERING = 1 << 16
};

/* One end of a message. */
struct side {
    struct point posted, completing; /* the starts of the calls that begin and that end it */
    uint64_t channel, request;
    uint32_t partner, next, last; /* the first of a channel's queue knows the last */
    uint32_t burst;
    int32_t peer;
    bool is_send, is_held, is_blocking, is_notice, is_queued, is_done;
    bool is_only_awaited;
};

/* Set `parties` and the ranks, and zero the rest. */
struct messages {
    struct party *parties;
    const uint32_t *running_lanes, *first_lanes; /* by rank */
    size_t ranks;
    bool is_whole, has_overflowed;

    POOL_OF(struct side) sides;
    struct index channels, requests;
    LIST_OF(uint64_t) lingering; /* requests of sends that have been received, in a ring */
    size_t lingered;
};

void begin_message(struct messages *messages, struct party *party, const struct sync *sync);
void find_message_needs(struct messages *messages, struct party *party, struct needs *needs);
void end_messages(struct messages *messages, struct party *party);
void messages_free(struct messages *messages);
