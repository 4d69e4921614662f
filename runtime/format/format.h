/* The profile format's constants: all that the runtime and the readers share.
   doc/format.md describes the layout. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/format/kinds.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "fixed-size fields are little-endian");

/* These functions live in users' programs too, where their plain names might be taken. */
#define LINKED_AS(name) __asm__("profrt_" #name)

#define FORMAT_MAGIC "PROFDATA"
#define FORMAT_SUFFIX ".prof"
#define BLOCK_MARK 0xB10C5EEDU

enum {
    FORMAT_VERSION = 2,
    MAX_METRICS = 16, /* TIME included */
    TIMELINE_BINS = 128,
    TIMELINE_FULL_BIN = 1000, /* shares of a bin are stored in thousandths */
};

/* What it typically costs to follow a call's path without timing it. */
#define PATH_CALL_NANOSECONDS 7.0

struct file_header {
    char magic[8];
    uint64_t version;
};

enum block_type {
    BLOCK_SHARED = 1, /* regions and metadata for the processes that follow */
    BLOCK_PROCESS,
    BLOCK_PADDING, /* reserved room, whose content is not checked */
    BLOCK_END,     /* last, so that a cut between blocks is noticed */
    BLOCK_GROWING, /* first in a file that ranks append to: it has no end, and may have zero gaps */
};

/* The header has a checksum of its own, so a reader can find the next block after damage. */
struct block_header {
    uint32_t mark;
    uint32_t type;
    uint64_t size;
    uint32_t payload_checksum;
    uint32_t header_checksum;
};

/* A payload is a list of tagged sections. Optional parts add tags of their own. */
#define SECTION_PROCESS "process"
#define SECTION_REGIONS "regions"
#define SECTION_METADATA "metadata"
#define SECTION_METRICS "metrics"
#define SECTION_USAGE "usage"
#define SECTION_THREAD "thread"
#define SECTION_TIMELINE "timeline"
#define SECTION_LIFE "life"
#define SECTION_UNTIMED "untimed"
#define SECTION_COUNTED_MODULES "counted-modules"

/* Metadata, followed by a metric's name: it counts a whole node, on one thread of that node. The
   value is its counts to a joule, or 0 if it does not count energy. */
#define NODE_WIDE_FACT "node-wide "

/* Why a process's record was written. */
enum process_state {
    STATE_FINISHED,
    STATE_RUNNING,   /* a snapshot */
    STATE_SIGNALLED, /* the detail is the signal */
    STATE_ABORTED,   /* by MPI_Abort; the detail is the code */
    STATE_REPLACED,  /* by exec */
    STATE_FINALIZED, /* at MPI_Finalize, with the rest of the program still to run */
    STATE_COUNT
};

static inline bool has_run_its_course(enum process_state state)
{
    return state == STATE_FINISHED || state == STATE_FINALIZED;
}

enum node_flag {
    NODE_RECURSIVE = 1, /* an inner call of a routine that is already on the path */
    NODE_ESTIMATED = 2, /* the exclusive values were shared out, not measured */
    NODE_UNTIMED = 4,   /* it stopped reading the clock, so inclusive values are estimates too */
    NODE_FOLDED = 8,    /* its callers are unknown, because the tree was full */
    NODE_CALLS_ESTIMATED = 16, /* never stored: its routine's calls were shared among paths */
};

enum thread_flag {
    THREAD_COUNTERS_PARTIAL = 1, /* counters stop at the thread's last probe */
    THREAD_OF_RUNTIME = 1 << 30, /* never stored: it is Java's or Julia's own */
};

uint32_t format_checksum(const void *bytes, size_t size) LINKED_AS(format_checksum);
struct file_header format_file_header(void) LINKED_AS(format_file_header);

/* The header for a payload. A padding block's payload is not read, and may be NULL. */
struct block_header format_block_header(enum block_type type, const void *payload, size_t size)
    LINKED_AS(format_block_header);
