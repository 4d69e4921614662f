/* The trace format's constants. doc/format/trace.md describes the layout. */
#pragma once

#include <stdint.h>

#include "runtime/format/format.h"

#define TRACE_MAGIC "PROFTRAC"
#define TRACE_FILE_FORMAT "%s/%d-%016lx.trace" /* the run, the process's id and its identity */
#define SECTION_TRACE "trace"

enum {
    TRACE_VERSION = 2,            /* version 1 has no RECORD_SYNC */
    TRACE_CHUNK_SIZE = 64 * 1024, /* the most that a chunk of records takes, uncompressed */
    TRACE_MOST_OPERANDS = 6,
};

enum trace_block {
    TRACE_BLOCK_START = 16,
    TRACE_BLOCK_REGIONS,
    TRACE_BLOCK_COMMUNICATOR,
    TRACE_BLOCK_ALIGNMENT,
    TRACE_BLOCK_CHUNK,
    TRACE_BLOCK_PROGRESS,
};

/* Why a trace stops before its process does. */
enum trace_stop {
    TRACE_NOT_STOPPED,
    TRACE_STOPPED_AT_LIMIT,
    TRACE_STOPPED_BY_ERROR,
    TRACE_STOP_COUNT
};

/* A record is its code, the ticks since the record before, and its operands: all numbers.
   X(code, how many operands) */
#define TRACE_RECORDS(X)                                                                    \
    X(RECORD_LEAVE, 0)                                                                      \
    X(RECORD_UNWIND, 1)     /* the depth that remains */                                    \
    X(RECORD_RESUME, 1)     /* a region that the thread returns to or inherits */           \
    X(RECORD_REOPEN, 1)     /* a region that was entered while recording was off */         \
    X(RECORD_RESTART, 0)    /* the next record's ticks count from the process's start */    \
    X(RECORD_SEND, 5)       /* communicator, peer, tag, bytes, unrecorded */                \
    X(RECORD_RECEIVE, 6)    /* the same, and the signed step in the order of posting */     \
    X(RECORD_COLLECTIVE, 4) /* communicator, 1 + root, bytes sent, bytes received */        \
    X(RECORD_VALUE, 2)      /* region, a double with its bytes reversed */                  \
    X(RECORD_COUNTER, 2)    /* metric, increase */                                          \
    X(RECORD_ACTIVITY, 3)   /* region, ticks from the process's start, ticks of duration */ \
    X(RECORD_SYNC, 4)       /* kind, 1 + peer, object, number; see sync_format.h */

enum trace_record {
#define X(code, operands) code,
    TRACE_RECORDS(X)
#undef X
    RECORD_COUNT,
    RECORD_ENTER = 16 /* plus the region's number; no operands */
};

static inline unsigned trace_operand_count(uint64_t code)
{
    static const unsigned char counts[] = {
#define X(code, operands) operands,
        TRACE_RECORDS(X)
#undef X
    };
    return code < RECORD_COUNT ? counts[code] : 0;
}

/* Small magnitudes of either sign become small numbers. */
static inline uint64_t trace_fold_sign(uint64_t difference)
{
    return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t trace_unfold_sign(uint64_t number)
{
    return number >> 1 ^ -(number & 1);
}
