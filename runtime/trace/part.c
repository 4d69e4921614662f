/* The trace part, which PROF_TRACE=1 loads. */
#include "runtime/ranks/ranks.h"
#include "runtime/record/settings.h"
#include "runtime/record/tracer.h"
#include "runtime/trace/calls.h"
#include "runtime/trace/compress.h"
#include "runtime/trace/devices.h"
#include "runtime/trace/messages.h"
#include "runtime/trace/window.h"

static const struct prof_tracer tracer = {
    .entered = calls_entered,
    .left = calls_left,
    .moved = calls_moved,
    .counted = calls_counted,
    .event = calls_event,
    .sent = messages_sent,
    .received = messages_received,
    .collective = messages_collective,
    .synced = messages_synced,
    .communicator = messages_communicator,
    .clock_aligned = messages_clock_aligned,
    .device_activity = devices_activity,
    .set_recording = trace_window_set,
};

static bool start(void)
{
    if (!profrt_rank_has_detail())
        return false;
    trace_window_reset(profrt_settings.trace_start);
    trace_file_start();
    profrt_tracer = &tracer;
    return true;
}

static void forked(void)
{
    trace_window_reset(trace_window_open);
    compressors_forked();
    streams_forked();
    devices_forked();
    trace_file_start();
    calls_forked();
}

static void encode(struct prof_encoding *encoding)
{
    streams_save();
    trace_file_save(encoding, trace_is_recording() ? encoding->now : trace_window_switched());
}

__attribute__((visibility("default"))) struct prof_part profrt_part = {
    .start = start,
    .thread_starts = calls_thread_starts,
    .thread_ends = calls_thread_ends,
    .forked = forked,
    .encode = encode,
};
