/* The OTF2 export. Events come first, a stream at a time; then the definitions that they used. */
#pragma once

#include <otf2/otf2.h>

#include "analysis/trace/trace.h"

/* OTF2 wants references that count from 0 without gaps. */
struct numbering {
    struct index index;
    LIST_OF(uint64_t) keys;
};

enum {
    METRIC_KEY_OF_VALUE = 1 /* the low bit of a key; the rest is a region, else a metric */
};

/* A location is a stream; after the streams comes an empty one for each rank that has none. */
struct otf2_export {
    struct trace *trace;
    OTF2_Archive *archive;
    struct numbering regions, metrics;
    LIST_OF(uint64_t) event_counts; /* by location */
    uint64_t *rank_locations;
    int64_t end;
};

/* Stands for a communicator that the trace does not define. */
static inline OTF2_CommRef otf2_world(const struct trace *trace)
{
    return (OTF2_CommRef)trace->communicators.count;
}

/* False unless `name` is an MPI collective. */
bool otf2_collective_of(const char *name, OTF2_CollectiveOp *operation, OTF2_RegionRole *role);

/* Adds the next location, which is empty if `stream` is NULL. */
void otf2_write_location(struct otf2_export *export, struct trace_stream *stream);

void otf2_write_definitions(struct otf2_export *export);
