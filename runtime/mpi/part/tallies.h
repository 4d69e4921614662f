/* What each thread adds up about MPI, beyond the time and calls in its tree. */
#pragma once

#include "runtime/core/part.h"
#include "runtime/core/pause.h"
#include "runtime/mpi/part/routine.h"
#include "runtime/record/event.h"

enum {
    CACHED_HANDLES = 32
};

struct peer_tally {
    struct peer_tally *next;
    uint64_t peer_and_direction, messages, bytes;
};

/* The blocking collectives at one node that are alike in size. Times are in ticks. */
struct collective_tally {
    struct collective_tally *next;
    const struct prof_node *node;
    unsigned members, size_class;
    uint64_t calls;
    int64_t time, fastest, in_barriers;
};

struct mpi_tallies {
    const struct mpi_call *latest_call; /* see awaited.h */
    struct sync_log *log;
    struct prof_map peers_by_key, collectives_by_key;
    struct peer_tally *_Atomic peers;
    struct peer_tally *recent_peers[CACHED_HANDLES];
    struct collective_tally *_Atomic collectives;
    int64_t completions[MPI_CLASS_COUNT]; /* ticks in waits and tests, by what they were for */
    uint64_t messages_by_size[SIZE_BIN_COUNT];

    struct prof_event *recent_sizes[2]; /* of messages sent and received */
    struct cached_type {
        mpi_handle handle;
        int64_t size; /* -1 for a derived type, whose handle may come to mean another */
    } types[CACHED_HANDLES];
    struct cached_group {
        mpi_handle handle;
        uint64_t generation;
        struct mpi_group *group;
    } groups[CACHED_HANDLES];
};

extern struct prof_part profrt_mpi_part;

/* Adds that part, unless MPI or OpenSHMEM has. */
void profrt_mpi_start_tallies(void);

struct mpi_tallies *profrt_mpi_new_tallies(struct prof_thread *thread);

static inline size_t cache_slot(mpi_handle handle)
{
    return (handle * 0x9E3779B97F4A7C15U >> 40) % CACHED_HANDLES;
}

int64_t profrt_mpi_type_size(struct cached_type *cached, mpi_handle type);

static inline uint64_t bytes_of(const struct mpi_call *call, int64_t count, mpi_handle type)
{
    if (count <= 0)
        return 0;
    struct cached_type *cached = &call->tallies->types[cache_slot(type)];
    return (uint64_t)count * (uint64_t)(LIKELY(cached->handle == type && cached->size > 0)
                                            ? cached->size
                                            : profrt_mpi_type_size(cached, type));
}

/* Adds to an event, in the call's context. `name` may be NULL. */
static inline void tally_event(const struct mpi_call *call, const struct prof_region *name,
                               double value)
{
    struct prof_event *event =
        name && !profrt_pauses.active ? profrt_event(call->thread, call->node, name) : NULL;
    if (LIKELY(event))
        profrt_event_add(event, value);
}

static inline struct prof_region *event_named(struct prof_region *_Atomic *kept, const char *name)
{
    if (UNLIKELY(!*kept))
        *kept = profrt_named_region(KIND_EVENT, name);
    return *kept;
}

/* The region of an event whose name is a constant. */
#define EVENT_NAMED(name)                        \
    ({                                           \
        static struct prof_region *_Atomic kept; \
        event_named(&kept, name);                \
    })

/* The same for a message's size, which in a loop has the same context and often the same value. */
static inline void tally_size(const struct mpi_call *call, bool is_received, uint64_t bytes)
{
    struct prof_event **recent = &call->tallies->recent_sizes[is_received], *event = *recent;
    if (UNLIKELY(profrt_pauses.active))
        return;
    if (UNLIKELY(!event || event->context != call->node)) {
        const struct prof_region *name =
            is_received ? EVENT_NAMED(EVENT_SIZE_RECEIVED) : EVENT_NAMED(EVENT_SIZE_SENT);
        if (!name || !(event = *recent = profrt_event(call->thread, call->node, name)))
            return;
    }
    double size = (double)(int64_t)bytes;
    if (LIKELY(event->count && size == event->origin)) {
        event->sum += size;
        event->count++;
    } else {
        profrt_event_add(event, size);
    }
}

struct peer_tally *profrt_mpi_find_peer(const struct mpi_call *call, uint64_t peer_and_direction);

/* A message to a rank of MPI_COMM_WORLD, or one fetched from it. A negative peer is ignored. */
static inline void tally_peer(const struct mpi_call *call, int peer, bool is_fetched,
                              uint64_t bytes)
{
    if (peer < 0 || profrt_pauses.active)
        return;
    call->tallies->messages_by_size[size_bin_of(bytes)]++;
    uint64_t peer_and_direction = (uint64_t)peer << 1 | is_fetched;
    struct peer_tally **recent = &call->tallies->recent_peers[(unsigned)peer % CACHED_HANDLES];
    if (UNLIKELY(!*recent || (*recent)->peer_and_direction != peer_and_direction) &&
        !(*recent = profrt_mpi_find_peer(call, peer_and_direction)))
        return;
    (*recent)->messages++;
    (*recent)->bytes += bytes;
}

void profrt_mpi_tally_collective(const struct mpi_call *call, int members, uint64_t bytes,
                                 int64_t time, int64_t in_barrier);
