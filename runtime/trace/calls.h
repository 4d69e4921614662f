/* A thread's entries, exits and values. Each thread keeps the stack of calls that its stream shows
   as open, so that the stream nests whatever longjmp, coroutines and tasks do to the real one. */
#pragma once

#include "runtime/core/part.h"
#include "runtime/trace/stream.h"

struct open_call {
    const struct prof_node *node, *caller;
};

enum {
    MOST_COUNTED = 4
};

struct traced_thread {
    struct stream stream;
    bool is_recording;
    volatile uint32_t depth;
    uint32_t capacity;
    struct open_call *calls;
    /* Calls that a part has counted, whose time is not known yet. */
    unsigned counted_count;
    const struct prof_node *counted[MOST_COUNTED];
    uint32_t occupants;
    uint64_t communicator, receive_order; /* the last recorded */
    int64_t counts[MAX_METRICS];
};

extern struct prof_part profrt_part;

/* The thread's trace if it is recording, else NULL. */
struct traced_thread *recording_thread(struct prof_thread *thread);

void calls_thread_starts(struct prof_thread *thread);
void calls_thread_ends(struct prof_thread *thread);
void calls_forked(void);

/* The hooks of struct prof_tracer. */
void calls_entered(struct prof_thread *thread, struct prof_node *node, struct prof_node *caller);
void calls_left(struct prof_thread *thread, struct prof_node *caller);
void calls_moved(struct prof_thread *thread, struct prof_node *from, struct prof_node *to);
void calls_counted(struct prof_thread *thread, struct prof_node *node);
void calls_event(struct prof_thread *thread, const struct prof_region *name, double value);
