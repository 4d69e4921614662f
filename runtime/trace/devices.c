#include "runtime/trace/devices.h"

#include "runtime/trace/stream.h"
#include "runtime/trace/window.h"

static struct prof_map streams;
static struct prof_mutex reporting;

static struct stream *stream_for(uint32_t device, uint32_t number)
{
    uint64_t key = profrt_pair_key(device, number);
    struct stream *stream = profrt_map_find(&streams, key);
    if (stream)
        return stream;
    stream = profrt_allocate(sizeof *stream);
    return stream && stream_start(stream, (struct stream_name){device + 1, number}) &&
                   profrt_map_add(&streams, key, stream)
               ? stream
               : NULL;
}

void devices_activity(const struct prof_region *name, uint32_t device, uint32_t number,
                      int64_t start, int64_t end)
{
    if (!name || !trace_window_was_open(start))
        return;
    start = start > profrt_clock.start_ticks ? start : profrt_clock.start_ticks;
    /* Reports may come out of order, which a record's own time cannot express. */
    const uint64_t operands[] = {name->index, (uint64_t)(start - profrt_clock.start_ticks),
                                 end > start ? (uint64_t)(end - start) : 0};
    profrt_begin_work();
    if (profrt_mutex_take(&reporting)) {
        struct stream *stream = stream_for(device, number);
        if (stream)
            stream_record(stream, RECORD_ACTIVITY, 0, operands);
        profrt_mutex_release(&reporting);
    }
    profrt_end_work();
}

void devices_forked(void)
{
    streams = (struct prof_map){.count = 0};
    reporting = (struct prof_mutex){.holder = NULL};
}
