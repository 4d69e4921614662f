/* Reads one stream of a trace as events. Times never go back, every entry has its exit, and
   messages and collectives lie inside the MPI call that they belong to. */
#pragma once

#include "analysis/trace/trace.h"

enum trace_event_type {
    TRACE_ENTER,
    TRACE_LEAVE,
    TRACE_SEND,
    TRACE_RECEIVE,
    TRACE_COLLECTIVE,
    TRACE_VALUE,   /* of prof_event */
    TRACE_COUNTER, /* the thread's total so far of a metric other than TIME */
};

enum trace_entry {
    ENTRY_CALLED,
    ENTRY_RESUMED,  /* no call: a path that a thread inherits, or that a coroutine returns to */
    ENTRY_REOPENED, /* the call came before recording began */
};

struct trace_call {
    uint32_t region;
    enum trace_entry entry;
    int64_t start;
};

struct trace_message {
    uint32_t communicator; /* in the trace's list, or NONE */
    uint32_t peer, tag;    /* the peer is a rank of MPI_COMM_WORLD */
    uint64_t bytes;
    uint64_t id; /* the same at both ends */
    /* Of a receive. Without its send in the trace, `sender` is NONE and `id` means nothing. */
    uint32_t sender; /* a stream */
    int64_t sent_time;
};

struct trace_collective {
    uint32_t communicator, root; /* either may be NONE */
    uint64_t bytes_sent, bytes_received;
};

struct trace_event {
    enum trace_event_type type;
    int64_t time;
    /* The call that begins, ends or encloses the event; its region is NONE if there is none. */
    struct trace_call call;
    size_t depth; /* how many calls enclose that one */
    union {
        struct trace_message message;
        struct trace_collective collective;
        struct {
            uint32_t name; /* a value's region, or a counter's metric */
            double amount; /* in seconds for a metric that is a time */
        } value;
    };
};

struct event_reader;

struct event_reader *events_open(struct trace *trace, struct trace_stream *stream);
bool events_next(struct event_reader *reader, struct trace_event *event);
void events_close(struct event_reader *reader);

/* The region of the call around the call of the event just read, or NONE. */
uint32_t events_caller(const struct event_reader *reader, const struct trace_event *event);
