#include "runtime/syncs/log.h"

#include <string.h>

#include "runtime/core/process.h"
#include "runtime/format/pages.h"
#include "runtime/record/history.h"
#include "runtime/record/pauses.h"
#include "runtime/record/settings.h"
#include "runtime/record/tracer.h"
#include "runtime/system/clock.h"

enum {
    /* Bytes in memory, of which about half are stored. */
    JOB_CAPACITY = 8 << 20,
    LARGE_JOB_CAPACITY = 64 << 20,
    MOST_CAPACITY = 512 << 10,
    AMPLE_CAPACITY = 32 << 10,
    LEAST_CAPACITY = 8 << 10,
    LARGEST_CALL = 64 << 10,
    CAPACITY_PER_BURST_CALL = 2048,
    CAPACITY_PER_BUDGET = 384, /* so that a burst takes about an eighth of the log at most */
    LONGEST_BURST = 128,
    SHORTEST_BURST = 24,
    LONGEST_PERIOD_SHIFT = 50,
    SAMPLES_PER_CALL = 8,
    /* Nanoseconds, so that readings take a few thousandths of the time at most. */
    BETWEEN_READINGS = 100000,
    BETWEEN_READINGS_PER_NODE = 2000,
};

_Atomic int64_t profrt_sync_origin;

static size_t within(size_t value, size_t least, size_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* In whole numbers, since calls are noted under the program's floating-point traps. */
static void read_clock_rate(struct sync_log *log)
{
    double rate = profrt_nanoseconds_per_tick();
    rate = rate > 1e-3 && rate < 1e3 ? rate : 1;
    log->nanoseconds_per_tick = (uint64_t)(rate * 0x1p32);
    log->ticks_per_nanosecond = (uint64_t)(0.999 / rate * 0x1p32); /* so that `due` is never late */
}

static uint64_t scaled(uint64_t value, uint64_t factor)
{
    return (uint64_t)((unsigned __int128)value * factor >> 32);
}

static uint64_t job_time(const struct sync_log *log, int64_t ticks)
{
    return (uint64_t)(profrt_sync_origin ?: profrt_clock.start_unix) +
           scaled((uint64_t)(ticks - profrt_clock.start_ticks), log->nanoseconds_per_tick);
}

static bool begins_burst(const struct sync_log *log, int64_t since, int64_t end)
{
    return (job_time(log, since) ^ job_time(log, end)) >> log->period_shift;
}

void profrt_start_sync_log(struct sync_log *log)
{
    size_t ranks = profrt_process.ranks > 1 ? (size_t)profrt_process.ranks : 1;
    size_t least = within(LARGE_JOB_CAPACITY / ranks, LEAST_CAPACITY, AMPLE_CAPACITY);
    size_t of_process = within(JOB_CAPACITY / ranks, least, MOST_CAPACITY);
    uint32_t index = log->thread->index;
    log->capacity = within(of_process / (1 + index), LEAST_CAPACITY / 2, MOST_CAPACITY);
    log->burst_length =
        (unsigned)within(of_process / CAPACITY_PER_BURST_CALL, SHORTEST_BURST, LONGEST_BURST);
    log->burst_budget =
        (int)within(log->capacity / CAPACITY_PER_BUDGET, log->burst_length, MOST_CAPACITY);
    log->last_end = log->work.read_until = log->thread->start_ticks;
    read_clock_rate(log);
    log->bytes = pages_new(log->capacity + LARGEST_CALL);
    log->due = log->bytes ? 0 : INT64_MAX;
}

static void keep_bursts(struct sync_log *log)
{
    size_t kept = 0;
    int64_t last_end = 0;
    log->burst_left = 0;
    for (size_t at = 0, end = log->size; at < end;) {
        struct logged_call call = *(struct logged_call *)(log->bytes + at);
        log->burst_left = begins_burst(log, call.since, call.end) ? log->burst_budget
                          : call.since == last_end                ? log->burst_left
                                                                  : 0;
        if (log->burst_left > 0 && call.size < log->capacity / 4) {
            log->burst_left -= call.cost;
            memmove(log->bytes + kept, log->bytes + at, call.size);
            kept += call.size;
        }
        last_end = call.end;
        at += call.size;
    }
    log->size = kept;
}

__attribute__((noinline)) static void thin_out(struct sync_log *log)
{
    profrt_begin_work();
    log->thinnings++;
    read_clock_rate(log);
    while (log->size > log->capacity * 3 / 4 && log->period_shift < LONGEST_PERIOD_SHIFT) {
        log->period_shift++;
        keep_bursts(log);
    }
    if (log->period_shift == LONGEST_PERIOD_SHIFT)
        log->size = 0;
    log->thinnings++;
    profrt_end_work();
}

static void set_size(struct sync_log *log, const unsigned char *end)
{
    log->open->size = (uint32_t)(end - (unsigned char *)log->open);
    atomic_store_explicit(&log->size, (size_t)(end - log->bytes), memory_order_release);
}

/* Between bursts the work is still read now and then, and thrown away. So the call that begins a
   burst comes with little more than the work just before it. */
static void pass_call(struct sync_log *log, const struct call_site *site, int64_t start)
{
    int64_t now = log->thread->last_ticks;
    if (now >= log->next_reading) {
        unsigned char *spare = log->bytes + log->size;
        profrt_put_work(&log->work, log->thread, site->node, now - start, spare,
                        spare + LARGEST_CALL);
        log->next_reading = now + (int64_t)scaled(BETWEEN_READINGS + (uint64_t)log->work.ring_size *
                                                                         BETWEEN_READINGS_PER_NODE,
                                                  log->ticks_per_nanosecond);
    }
    uint64_t period = (uint64_t)1 << log->period_shift;
    int64_t burst = now + (int64_t)scaled(period - (job_time(log, now) & (period - 1)),
                                          log->ticks_per_nanosecond);
    if (!profrt_tracer)
        log->due = burst < log->next_reading ? burst : log->next_reading;
}

/* A burst must outlast the many sends and posts of one exchange, to see the wait that ends it. */
static uint8_t cost_of(const struct sync_log *log, const struct sync *first)
{
    bool only_begins = first->kind == SYNC_SEND || first->kind == SYNC_POST ||
                       (first->kind == SYNC_HELD_SEND && first->number);
    return only_begins ? 1 : (uint8_t)(log->burst_budget / (int)log->burst_length);
}

static void open_call(struct sync_log *log, const struct call_site *site, int64_t start,
                      const struct sync *first)
{
    int64_t now = log->thread->last_ticks, since = log->last_end;
    start = start > since ? start : since;
    log->open = NULL;
    log->open_site = site;
    log->open_end = log->last_end = now;
    if (UNLIKELY(log->size > log->capacity))
        thin_out(log);
    if (!log->period_shift || begins_burst(log, since, now))
        log->burst_left = log->burst_budget;
    log->due = 0;
    if (log->burst_left <= 0) {
        pass_call(log, site, start);
        return;
    }
    uint8_t cost = cost_of(log, first);
    log->burst_left -= cost;
    struct logged_call *call = (struct logged_call *)(log->bytes + log->size);
    unsigned char *out = put_varint((unsigned char *)(call + 1), site->node->index);
    out = profrt_put_work(&log->work, log->thread, site->node, now - start,
                          put_varint(out, site->number + 1), (unsigned char *)call + LARGEST_CALL);
    if (out) {
        *call = (struct logged_call){since, start, now, 0, cost};
        log->open = call;
        set_size(log, out);
    }
}

static void add_sync(struct sync_log *log, struct sync sync)
{
    if (UNLIKELY(profrt_tracer))
        profrt_tracer->synced(log->thread, &sync);
    if (log->open && log->open->size < LARGEST_CALL - 2 * LONGEST_SYNC) {
        set_size(log, put_sync(log->bytes + log->size, sync));
    } else if (log->open) { /* half of a call would blame the wrong rank */
        log->size = (size_t)((unsigned char *)log->open - log->bytes);
        log->open = NULL;
    }
}

/* Only samples can tell apart the routines that do not read the clock. */
static void add_samples(struct sync_log *log, int64_t from, int64_t to)
{
    const struct prof_thread *thread = log->thread;
    if (!(profrt_settings.sampling || thread->has_untimed_calls) || !(log->open || profrt_tracer))
        return;
    struct past_sample samples[SAMPLES_PER_CALL];
    size_t count = profrt_history_between(thread->history, from, to, samples, SAMPLES_PER_CALL);
    for (size_t i = 0; i < count; i++)
        add_sync(log, (struct sync){SYNC_SAMPLE, -1, samples[i].stack & ~WITHOUT_PROCESSOR,
                                    samples[i].microseconds});
}

void profrt_note_sync(struct sync_log *log, const struct call_site *site, int64_t start,
                      struct sync sync)
{
    struct prof_thread *thread = log->thread;
    if (UNLIKELY(!site || profrt_pauses.active)) {
        log->last_end = thread->last_ticks;
        return;
    }
    if (log->open_end != thread->last_ticks || log->open_site != site) {
        int64_t since = log->last_end;
        open_call(log, site, start, &sync);
        if (UNLIKELY(profrt_tracer))
            profrt_tracer->synced(thread, &(struct sync){SYNC_SITE, (int32_t)site->number, 0,
                                                         (uint64_t)(thread->last_ticks - start)});
        add_samples(log, since, start);
    }
    add_sync(log, sync);
}
