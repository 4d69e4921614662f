#include "runtime/output/encode.h"

#include <string.h>
#include <sys/resource.h>

#include "runtime/format/sample_sections.h"
#include "runtime/format/scan.h"
#include "runtime/format/small_file.h"
#include "runtime/record/call_counts.h"
#include "runtime/record/charge.h"
#include "runtime/record/counted_modules.h"
#include "runtime/record/event.h"
#include "runtime/record/identity.h"
#include "runtime/record/metadata.h"
#include "runtime/record/metrics.h"
#include "runtime/record/parts.h"
#include "runtime/record/pauses.h"
#include "runtime/record/timeline.h"
#include "runtime/system/clock.h"
#include "runtime/system/io_counts.h"

void profrt_encode_region(struct writer *out, const struct prof_region *region,
                          const char *previous_file)
{
    bool same_file = previous_file && !strcmp(previous_file, region->file);
    format_put_number(out, (uint64_t)region->kind << 1 | same_file);
    format_put_text(out, region->name);
    if (!same_file)
        format_put_text(out, region->file);
    format_put_number(out, region->line);
    format_put_number(out, region->last_line);
}

uint32_t profrt_encoded_region(struct prof_encoding *encoding, const struct prof_region *region)
{
    if (encoding->shared_regions && region->shared_number)
        return region->shared_number - 1;
    /* 1 + each region's number, by index; 0 until it is first needed. */
    struct writer *numbers = &encoding->numbers;
    while (!numbers->failed && numbers->size <= region->index * sizeof(uint32_t))
        format_put_bytes(numbers, &(uint32_t){0}, sizeof(uint32_t));
    if (numbers->failed)
        return 0;
    uint32_t *number = (uint32_t *)numbers->bytes + region->index;
    if (!*number) {
        *number = encoding->shared_regions + ++encoding->own_region_count;
        profrt_encode_region(&encoding->own_regions, region, encoding->last_file);
        encoding->last_file = region->file;
    }
    return *number - 1;
}

bool profrt_thread_is_in_profile(const struct prof_thread *thread)
{
    return !thread->index || thread->is_wanted || thread->root->next || thread->events ||
           thread->counts.tallies;
}

static void put_rounded(struct writer *out, double value)
{
    format_put_number(out, value > 0 ? (uint64_t)(value + 0.5) : 0);
}

static void put_ticks(const struct prof_encoding *encoding, double ticks)
{
    put_rounded(encoding->out, ticks * encoding->nanoseconds_per_tick);
}

static uint64_t nanoseconds_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static void encode_identity(const struct prof_encoding *encoding)
{
    struct writer *out = encoding->out;
    const struct prof_process *process = &profrt_process;
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    size_t section = format_begin_section(out, SECTION_PROCESS);
    format_put_number(out, process->identity);
    format_put_number(out, process->rank < 0 ? 0 : (uint64_t)process->rank + 1);
    format_put_number(out, (uint32_t)process->ranks);
    format_put_number(out, (uint32_t)process->id);
    format_put_number(out, (uint32_t)process->parent_id);
    format_put_number(out, process->forked);
    format_put_number(out, encoding->state);
    format_put_number(out, (uint32_t)encoding->detail);
    format_put_number(out, (uint64_t)profrt_clock.start_unix);
    put_ticks(encoding, (double)(encoding->now - profrt_clock.start_ticks));
    format_put_number(out, nanoseconds_of(usage.ru_utime));
    format_put_number(out, nanoseconds_of(usage.ru_stime));
    format_put_number(out, (uint64_t)usage.ru_maxrss * 1024);
    put_ticks(encoding, (double)profrt_timed_call_ticks);
    format_put_number(out, encoding->shared_regions);
    format_end_section(out, section);
}

/* What the kernel counts anyway, and so is known with no tracker on. */
static void encode_usage(struct writer *out)
{
    char text[512];
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    size_t section = format_begin_section(out, SECTION_USAGE);
    struct io_counts reads, writes;
    profrt_program_io(&reads, &writes);
    FORMAT_PUT_NUMBERS(out, reads.calls, writes.calls, reads.bytes, writes.bytes);
    format_put_number(out, (uint64_t)(usage.ru_minflt + usage.ru_majflt));
    read_small_file("/proc/self/schedstat", text, sizeof text);
    format_put_number(out, scan_number_after(text, " "));
    format_end_section(out, section);
}

static void encode_metrics(struct writer *out)
{
    const struct prof_metrics *metrics = &profrt_metrics;
    size_t section = format_begin_section(out, SECTION_METRICS);
    for (unsigned m = 0; m < metrics->count; m++) {
        format_put_text(out, metrics->names[m]);
        format_put_text(out, "");
    }
    for (unsigned m = 0; m < metrics->missing_count; m++) {
        format_put_text(out, metrics->missing[m].name);
        format_put_text(out, metrics->missing[m].cause);
    }
    format_end_section(out, section);
}

/* Its thread may be running, so the flags are read once. */
static void encode_node(struct prof_encoding *encoding, const struct prof_node *node,
                        int64_t pending, uint32_t metric_mask)
{
    struct writer *out = encoding->out;
    uint32_t flags = node->flags & ~NODE_WATCHED;
    uint32_t distance = node->parent ? node->index - node->parent->index : 0;
    format_put_number(out, (uint64_t)distance << 4 | flags);
    format_put_number(out, profrt_encoded_region(encoding, node->region));
    if (flags & NODE_RECURSIVE)
        format_put_number(out, profrt_encoded_region(encoding, node->caller));
    format_put_number(out, node->calls);
    if (flags & NODE_UNTIMED)
        format_put_number(out, node->timed_calls);
    put_ticks(encoding, (double)(node->amounts[0] + pending));
    for (unsigned m = 1; m < profrt_metrics.count; m++)
        if (metric_mask >> m & 1)
            put_rounded(out, (double)node->amounts[m]);
}

/* What a reader needs, beside the samples, to share time out among calls that were not timed. */
static void encode_untimed(struct prof_encoding *encoding, const struct prof_thread *thread)
{
    if (!thread->has_untimed_calls && !thread->counts.tallies)
        return;
    struct writer *out = encoding->out;
    size_t section = format_begin_section(out, SECTION_UNTIMED);
    format_put_number(out, thread->index);
    FOR_EACH_NODE (node, thread) {
        if (node->flags & NODE_UNTIMED) {
            format_put_number(out, node->index);
            put_ticks(encoding, (double)node->reviewed_ticks);
        }
    }
    format_put_number(out, 0);
    for (const struct prof_tally *tally = thread->counts.tallies; tally; tally = tally->next) {
        format_put_number(out, profrt_encoded_region(encoding, tally->region));
        format_put_number(out, (uint64_t)(tally->calls > 0 ? tally->calls : 0));
    }
    format_end_section(out, section);
}

static void encode_life(const struct prof_encoding *encoding, const struct prof_thread *thread)
{
    struct writer *out = encoding->out;
    int64_t end = thread->end_ticks ? thread->end_ticks : encoding->now;
    size_t section = format_begin_section(out, SECTION_LIFE);
    format_put_number(out, thread->index);
    put_ticks(encoding, (double)(thread->start_ticks - profrt_clock.start_ticks));
    put_ticks(encoding, (double)(end - profrt_clock.start_ticks));
    format_put_number(out, (uint64_t)profrt_thread_cpu_time(thread));
    format_end_section(out, section);
}

static void encode_counted_modules(struct writer *out)
{
    size_t section = format_begin_section(out, SECTION_COUNTED_MODULES);
    for (const struct counted_module *entry = profrt_counted_modules; entry; entry = entry->next) {
        format_put_text(out, entry->module->path);
        format_put_text(out, entry->module->build_id);
    }
    format_end_section(out, section);
}

struct event_list {
    struct prof_encoding *encoding;
    size_t node_count, position;
    struct writer stacks; /* the position and the stack of each event that has one */
};

static void encode_event(const struct prof_event *live, void *context)
{
    struct event_list *list = context;
    struct writer *out = list->encoding->out;
    struct prof_event event = *live;
    if (!event.count || (event.context && event.context->index >= list->node_count))
        return;
    double squares =
        event.offset_squares - event.offset_sum * event.offset_sum / (double)event.count;
    format_put_number(out, profrt_encoded_region(list->encoding, event.name));
    format_put_number(out, event.context ? event.context->index + 1 : 0);
    format_put_number(out, event.count);
    format_put_real(out, event.min);
    format_put_real(out, event.max);
    format_put_real(out, event.sum);
    format_put_real(out, squares < 0 ? 0 : squares);
    if (event.stack)
        FORMAT_PUT_NUMBERS(&list->stacks, list->position, event.stack - 1);
    list->position++;
}

/* They end the thread's section, and their stacks follow it. */
static void encode_events(struct prof_encoding *encoding, const struct prof_thread *thread,
                          size_t node_count, size_t section)
{
    struct writer *out = encoding->out;
    struct event_list list = {.encoding = encoding, .node_count = node_count};
    FOR_EACH_PART (part, list_events)
        part->list_events(thread, encode_event, &list);
    for (const struct prof_event *event = thread->events; event; event = event->next)
        encode_event(event, &list);
    format_end_section(out, section);
    if (list.stacks.size && !list.stacks.failed) {
        section = format_begin_section(out, SECTION_EVENT_STACKS);
        format_put_number(out, thread->index);
        format_put_bytes(out, list.stacks.bytes, list.stacks.size);
        format_end_section(out, section);
    }
    format_writer_free(&list.stacks);
}

static void encode_timeline(const struct prof_encoding *encoding, const struct prof_thread *thread,
                            const struct prof_node *current)
{
    enum activity activity = current ? kind_activity(current->region->kind) : ACTIVITY_COMPUTE;
    if (!thread->timeline && activity == ACTIVITY_COMPUTE)
        return;
    struct prof_timeline timeline =
        thread->timeline ? *thread->timeline : (struct prof_timeline){0};
    /* Adds the call in progress. Even an empty one widens the bins to reach the present. */
    if (activity == ACTIVITY_COMPUTE)
        profrt_timeline_spread(&timeline, ACTIVITY_WAIT, encoding->now, encoding->now);
    else
        profrt_timeline_spread(&timeline, activity, thread->last_ticks, encoding->now);
    struct writer *out = encoding->out;
    size_t section = format_begin_section(out, SECTION_TIMELINE);
    double width = (double)((int64_t)1 << timeline.shift);
    format_put_number(out, thread->index);
    put_ticks(encoding, width);
    for (int bin = 0; bin < TIMELINE_BINS; bin++)
        for (int each = 0; each < ACTIVITY_COUNT; each++)
            put_rounded(out, TIMELINE_FULL_BIN * (double)timeline.bins[bin][each] / width);
    format_end_section(out, section);
}

static const struct prof_node *current_node_of(const struct prof_thread *thread)
{
    if (thread == profrt_this_thread)
        return profrt_current_node();
    profrt_threads_hold();
    struct prof_node *volatile *current = thread->current;
    const struct prof_node *node = current ? (const struct prof_node *)*current : NULL;
    profrt_threads_release();
    return node && node->thread == thread ? node : NULL;
}

static void encode_thread(struct prof_encoding *encoding, const struct prof_thread *thread)
{
    struct writer *out = encoding->out;
    const struct prof_node *current = current_node_of(thread);
    int64_t pending = encoding->now - thread->last_ticks -
                      (profrt_paused_ticks(encoding->now) - thread->paused_ticks);
    size_t count = 0;
    FOR_EACH_NODE (node, thread)
        count++;
    uint32_t metric_mask = thread->metric_mask | 1;
    bool counters_lag = metric_mask > 1 && current && current != thread->root &&
                        (thread != profrt_this_thread || encoding->state == STATE_SIGNALLED);
    size_t section = format_begin_section(out, SECTION_THREAD);
    format_put_number(out, thread->index);
    format_put_number(out, (uint32_t)thread->id);
    format_put_number(out, thread->occupants);
    format_put_number(out, counters_lag ? THREAD_COUNTERS_PARTIAL : 0);
    format_put_number(out, metric_mask);
    format_put_number(out, current && current->index < count ? current->index + 1 : 0);
    format_put_number(out, count);
    for (const struct prof_node *node = thread->root; node && node->index < count;
         node = node->next)
        encode_node(encoding, node, node == current && pending > 0 ? pending : 0, metric_mask);
    encode_events(encoding, thread, count, section);
    encode_life(encoding, thread);
    encode_untimed(encoding, thread);
    encode_timeline(encoding, thread, current);
}

void profrt_encode_process(struct prof_encoding *encoding)
{
    struct writer *out = encoding->out;
    struct prof_thread *self = profrt_this_thread;
    if (self && profrt_metrics.count > 1 && encoding->state != STATE_SIGNALLED)
        profrt_move_to(self, profrt_current_node());
    /* A signal may have come inside malloc, for which a fork waits with the lock in hand. */
    if (encoding->state != STATE_SIGNALLED || profrt_lock_comes_free())
        profrt_counts_collect();
    encoding->now = profrt_ticks();
    encoding->nanoseconds_per_tick = profrt_nanoseconds_per_tick();
    encoding->own_region_count = 0;
    encoding->last_file = NULL;

    FOR_EACH_PART (part, refresh)
        part->refresh();
    size_t block = format_begin_block(out);
    encode_identity(encoding);
    encode_usage(out);
    encode_metrics(out);
    FOR_EACH_THREAD (thread)
        if (profrt_thread_is_in_profile(thread))
            encode_thread(encoding, thread);
    encode_counted_modules(out);
    FOR_EACH_PART (part, encode)
        part->encode(encoding);
    profrt_metadata_encode(out,
                           METADATA_OF_PROCESS | (encoding->shared_regions ? 0 : METADATA_OF_JOB));

    size_t section = format_begin_section(out, SECTION_REGIONS);
    format_put_bytes(out, encoding->own_regions.bytes, encoding->own_regions.size);
    format_end_section(out, section);
    out->failed |= encoding->own_regions.failed || encoding->numbers.failed;
    format_end_block(out, block, BLOCK_PROCESS);
    format_writer_free(&encoding->own_regions);
    format_writer_free(&encoding->numbers);
}
