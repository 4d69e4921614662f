#include <strings.h>

#include "analysis/trace/events.h"
#include "analysis/trace/otf2_export.h"

static uint32_t numbering_of(struct numbering *numbering, uint64_t key)
{
    uint32_t number = index_add(&numbering->index, key, numbering->keys.count);
    if (number == numbering->keys.count)
        APPEND(numbering->keys, key);
    return number;
}

bool otf2_collective_of(const char *name, OTF2_CollectiveOp *operation, OTF2_RegionRole *role)
{
#define COLLECTIVE(name, role)                                           \
    {                                                                    \
        "MPI_" #name, OTF2_COLLECTIVE_OP_##name, OTF2_REGION_ROLE_##role \
    }
    static const struct {
        const char *name;
        OTF2_CollectiveOp operation;
        OTF2_RegionRole role;
    } collectives[] = {
        COLLECTIVE(ALLREDUCE, COLL_ALL2ALL),
        COLLECTIVE(BARRIER, BARRIER),
        COLLECTIVE(BCAST, COLL_ONE2ALL),
        COLLECTIVE(REDUCE, COLL_ALL2ONE),
        COLLECTIVE(GATHER, COLL_ALL2ONE),
        COLLECTIVE(GATHERV, COLL_ALL2ONE),
        COLLECTIVE(SCATTER, COLL_ONE2ALL),
        COLLECTIVE(SCATTERV, COLL_ONE2ALL),
        COLLECTIVE(ALLGATHER, COLL_ALL2ALL),
        COLLECTIVE(ALLGATHERV, COLL_ALL2ALL),
        COLLECTIVE(ALLTOALL, COLL_ALL2ALL),
        COLLECTIVE(ALLTOALLV, COLL_ALL2ALL),
        COLLECTIVE(ALLTOALLW, COLL_ALL2ALL),
        COLLECTIVE(REDUCE_SCATTER, COLL_ALL2ALL),
        COLLECTIVE(REDUCE_SCATTER_BLOCK, COLL_ALL2ALL),
        COLLECTIVE(SCAN, COLL_OTHER),
        COLLECTIVE(EXSCAN, COLL_OTHER),
    };
#undef COLLECTIVE
    for (size_t i = 0; i < COUNT_OF(collectives); i++) {
        size_t length = strlen(collectives[i].name);
        /* MPI 4 adds _c to the name of a call with large counts. */
        if (!strncasecmp(name, collectives[i].name, length) &&
            (!name[length] || !strcmp(name + length, "_c"))) {
            *operation = collectives[i].operation;
            *role = collectives[i].role;
            return true;
        }
    }
    return false;
}

static OTF2_CommRef communicator_of(const struct otf2_export *export, uint32_t communicator)
{
    return communicator == NONE ? otf2_world(export->trace) : communicator;
}

/* OTF2 has no operation for the others, such as those on neighbours; their calls remain. */
static void write_collective(const struct otf2_export *export, OTF2_EvtWriter *writer,
                             const struct trace_event *event, int64_t previous_time)
{
    const struct trace_collective *collective = &event->collective;
    OTF2_CollectiveOp operation;
    OTF2_RegionRole role;
    if (event->call.region == NONE ||
        !otf2_collective_of(export->trace->run->regions.items[event->call.region].name, &operation,
                            &role))
        return;
    OTF2_EvtWriter_MpiCollectiveBegin(writer, NULL, (OTF2_TimeStamp)previous_time);
    OTF2_EvtWriter_MpiCollectiveEnd(writer, NULL, (OTF2_TimeStamp)event->time, operation,
                                    communicator_of(export, collective->communicator),
                                    collective->root == NONE ? OTF2_UNDEFINED_UINT32
                                                             : collective->root,
                                    collective->bytes_sent, collective->bytes_received);
}

static void write_value(struct otf2_export *export, OTF2_EvtWriter *writer,
                        const struct trace_event *event)
{
    uint64_t key = (uint64_t)event->value.name << 1 | (event->type == TRACE_VALUE);
    OTF2_EvtWriter_Metric(writer, NULL, (OTF2_TimeStamp)event->time,
                          numbering_of(&export->metrics, key), 1, &(OTF2_Type){OTF2_TYPE_DOUBLE},
                          &(OTF2_MetricValue){.floating_point = event->value.amount});
}

/* Returns the time of the last record so far. Tools count entries as calls, so a path that was only
   resumed is left out. */
static int64_t write_event(struct otf2_export *export, OTF2_EvtWriter *writer,
                           const struct trace_event *event, int64_t previous_time)
{
    OTF2_TimeStamp time = (OTF2_TimeStamp)event->time;
    const struct trace_message *message = &event->message;
    switch (event->type) {
    case TRACE_ENTER:
    case TRACE_LEAVE:
        if (event->call.entry == ENTRY_RESUMED)
            return previous_time;
        (event->type == TRACE_ENTER ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(
            writer, NULL, time, numbering_of(&export->regions, event->call.region));
        break;
    case TRACE_SEND:
    case TRACE_RECEIVE:
        (event->type == TRACE_SEND ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(
            writer, NULL, time, message->peer, communicator_of(export, message->communicator),
            message->tag, message->bytes);
        break;
    case TRACE_COLLECTIVE:
        write_collective(export, writer, event, previous_time);
        break;
    case TRACE_VALUE:
    case TRACE_COUNTER:
        write_value(export, writer, event);
        break;
    }
    return event->time;
}

void otf2_write_location(struct otf2_export *export, struct trace_stream *stream)
{
    OTF2_EvtWriter *writer =
        must(OTF2_Archive_GetEvtWriter(export->archive, export->event_counts.count));
    if (stream) {
        int64_t time = 0;
        struct event_reader *reader = events_open(export->trace, stream);
        for (struct trace_event event; events_next(reader, &event);)
            time = write_event(export, writer, &event, time);
        events_close(reader);
        export->end = time > export->end ? time : export->end;
    }
    OTF2_EvtWriter_GetNumberOfEvents(writer, APPEND(export->event_counts, 0));
    OTF2_Archive_CloseEvtWriter(export->archive, writer);
}
