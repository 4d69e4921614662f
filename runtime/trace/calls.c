#include "runtime/trace/calls.h"

#include <string.h>

#include "runtime/record/metrics.h"
#include "runtime/trace/window.h"

enum {
    FIRST_CAPACITY = 128
};

static inline struct traced_thread *trace_of(const struct prof_thread *thread)
{
    return thread->part_data[profrt_part.slot];
}

static void record_number(struct traced_thread *traced, enum trace_record code, int64_t ticks,
                          uint64_t number)
{
    if (traced->is_recording)
        stream_record(&traced->stream, code, ticks, &number);
}

/* Has the stream follow a switch of the window, which happened since the thread's last probe. */
__attribute__((noinline)) static void follow_window(struct traced_thread *traced)
{
    profrt_begin_work();
    if (traced->is_recording != trace_is_recording()) {
        int64_t ticks = trace_window_switched();
        record_number(traced, RECORD_UNWIND, ticks, 0);
        traced->is_recording = !traced->is_recording;
        for (uint32_t i = 0; traced->is_recording && i < traced->depth; i++)
            if (traced->calls[i].node)
                record_number(traced, RECORD_REOPEN, ticks, traced->calls[i].node->region->index);
    }
    profrt_end_work();
}

__attribute__((noinline)) static void record_counters(struct traced_thread *traced,
                                                      const struct prof_thread *thread)
{
    for (unsigned m = 1; m < profrt_metrics.count; m++) {
        int64_t increase = thread->last_counts[m] - traced->counts[m];
        traced->counts[m] = thread->last_counts[m];
        if (increase > 0 && traced->is_recording)
            stream_record(&traced->stream, RECORD_COUNTER, thread->last_ticks,
                          (const uint64_t[]){m, (uint64_t)increase});
    }
}

/* No move has followed them, so they took no time. */
__attribute__((noinline)) static void pass_counted(struct traced_thread *traced, int64_t ticks)
{
    unsigned count = traced->counted_count;
    traced->counted_count = 0;
    for (unsigned i = 0; i < count && traced->is_recording; i++) {
        stream_record(&traced->stream, RECORD_ENTER + (uint64_t)traced->counted[i]->region->index,
                      ticks, NULL);
        stream_record(&traced->stream, RECORD_LEAVE, ticks, NULL);
    }
}

static inline struct traced_thread *prepared_to_move(const struct prof_thread *thread)
{
    struct traced_thread *traced = trace_of(thread);
    if (UNLIKELY(!traced))
        return NULL;
    if (UNLIKELY(traced->is_recording != trace_is_recording()))
        follow_window(traced);
    if (UNLIKELY(profrt_metrics.count > 1))
        record_counters(traced, thread);
    return traced;
}

static inline struct traced_thread *prepared(const struct prof_thread *thread)
{
    struct traced_thread *traced = prepared_to_move(thread);
    if (traced && UNLIKELY(traced->counted_count))
        pass_counted(traced, thread->last_ticks);
    return traced;
}

struct traced_thread *recording_thread(struct prof_thread *thread)
{
    struct traced_thread *traced = prepared(thread);
    return traced && traced->is_recording ? traced : NULL;
}

/* The old stack is not freed, because an interrupted probe may still write to it. */
__attribute__((noinline)) static bool reserve(struct traced_thread *traced, uint32_t depth)
{
    profrt_begin_work();
    if (depth > traced->capacity) {
        uint32_t capacity = depth > FIRST_CAPACITY / 2 ? 2 * depth : FIRST_CAPACITY;
        struct open_call *calls = profrt_allocate(capacity * sizeof *calls);
        if (calls) {
            if (traced->calls)
                memcpy(calls, traced->calls, traced->capacity * sizeof *calls);
            traced->calls = calls;
            traced->capacity = capacity;
        }
    }
    profrt_end_work();
    return depth <= traced->capacity;
}

static inline __attribute__((always_inline)) void open_call(struct traced_thread *traced,
                                                            const struct prof_node *node,
                                                            const struct prof_node *caller,
                                                            int64_t ticks)
{
    uint32_t depth = traced->depth;
    if (UNLIKELY(depth == traced->capacity) && !reserve(traced, depth + 1))
        return;
    if (LIKELY(traced->is_recording))
        stream_append(&traced->stream, RECORD_ENTER + (uint64_t)node->region->index, ticks, NULL);
    /* The place is taken before it is filled, or a handler's calls could overwrite it. */
    traced->depth = depth + 1;
    atomic_signal_fence(memory_order_seq_cst);
    traced->calls[depth] = (struct open_call){node, caller};
}

void calls_entered(struct prof_thread *thread, struct prof_node *node, struct prof_node *caller)
{
    struct traced_thread *traced = prepared(thread);
    if (LIKELY(traced))
        open_call(traced, node, caller, thread->last_ticks);
}

static void unwind(struct traced_thread *traced, uint32_t depth, int64_t ticks)
{
    traced->depth = depth;
    record_number(traced, RECORD_UNWIND, ticks, depth);
}

static bool leads_to(const struct open_call *call, const struct prof_node *node)
{
    return call->node && profrt_tree_is_within(node, call->node);
}

static bool is_shown(const struct prof_node *node)
{
    return !(node->flags & NODE_UNTIMED) && node->region->kind != KIND_FOLDED;
}

/* Opens the calls between the innermost open one and `to`, counting none. */
static void resume_path(struct traced_thread *traced, const struct prof_node *to, int64_t ticks)
{
    uint32_t first = traced->depth, end = first;
    const struct prof_node *open = first ? traced->calls[first - 1].node : NULL;
    for (const struct prof_node *node = to; node && node != open; node = node->parent)
        end += is_shown(node);
    if (end > traced->capacity && !reserve(traced, end))
        return;
    traced->depth = end;
    atomic_signal_fence(memory_order_seq_cst);
    uint32_t at = end;
    for (const struct prof_node *node = to; at > first; node = node->parent)
        if (is_shown(node) || !node->parent)
            traced->calls[--at] = (struct open_call){node, node->parent};
    for (; at < end; at++)
        record_number(traced, RECORD_RESUME, ticks, traced->calls[at].node->region->index);
}

static void move_to(struct traced_thread *traced, const struct prof_node *to, int64_t ticks)
{
    /* A plain node is open once or not at all. Any other is also known by a call that it made. */
    bool is_plain = !(to->flags & (NODE_RECURSIVE | NODE_UNTIMED | NODE_FOLDED));
    uint32_t depth = traced->depth;
    for (; depth; depth--) {
        const struct open_call *call = &traced->calls[depth - 1];
        if (call->node == to || (!is_plain && call->caller == to)) {
            /* Even if no call ends: a jump may have cut an entry short. */
            unwind(traced, depth - (call->node != to), ticks);
            return;
        }
    }
    for (depth = traced->depth; depth > 1 && !leads_to(&traced->calls[depth - 1], to);)
        depth--;
    if (depth != traced->depth)
        unwind(traced, depth, ticks);
    resume_path(traced, to, ticks);
}

/* After a jump, or when the call's entry was never seen. */
__attribute__((noinline)) static void leave_slowly(struct traced_thread *traced,
                                                   const struct prof_node *caller, int64_t ticks)
{
    for (uint32_t depth = traced->depth; depth; depth--) {
        if (traced->calls[depth - 1].caller == caller) {
            unwind(traced, depth - 1, ticks);
            return;
        }
    }
    move_to(traced, caller, ticks);
}

void calls_left(struct prof_thread *thread, struct prof_node *caller)
{
    struct traced_thread *traced = prepared(thread);
    if (UNLIKELY(!traced))
        return;
    uint32_t depth = traced->depth;
    if (UNLIKELY(!depth || traced->calls[depth - 1].caller != caller)) {
        leave_slowly(traced, caller, thread->last_ticks);
        return;
    }
    traced->depth = depth - 1;
    if (LIKELY(traced->is_recording))
        stream_append(&traced->stream, RECORD_LEAVE, thread->last_ticks, NULL);
}

void calls_moved(struct prof_thread *thread, struct prof_node *from, struct prof_node *to)
{
    struct traced_thread *traced = prepared_to_move(thread);
    if (!traced || (from == to && !traced->counted_count))
        return;
    unsigned count = traced->counted_count;
    traced->counted_count = 0;
    for (unsigned i = 0; i < count; i++) {
        const struct prof_node *node = traced->counted[i];
        /* The parent of a recursive node is not its caller. */
        const struct prof_node *caller = node->flags & NODE_RECURSIVE ? from : node->parent;
        move_to(traced, caller, thread->last_ticks);
        open_call(traced, node, caller, thread->last_ticks);
    }
    move_to(traced, to, thread->last_ticks);
}

void calls_counted(struct prof_thread *thread, struct prof_node *node)
{
    struct traced_thread *traced = trace_of(thread);
    if (!traced)
        return;
    /* The newest stays, as it may be the parallel region that this node begins. */
    if (traced->counted_count == MOST_COUNTED) {
        traced->counted_count--;
        prepared(thread);
        traced->counted[traced->counted_count++] = traced->counted[MOST_COUNTED - 1];
    }
    traced->counted[traced->counted_count++] = node;
}

void calls_event(struct prof_thread *thread, const struct prof_region *name, double value)
{
    struct traced_thread *traced = recording_thread(thread);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    /* A round value ends in zeros, which in front take no room. */
    if (traced)
        stream_record(&traced->stream, RECORD_VALUE, profrt_ticks(),
                      (const uint64_t[]){name->index, __builtin_bswap64(bits)});
}

void calls_thread_starts(struct prof_thread *thread)
{
    struct traced_thread *traced = trace_of(thread);
    if (!traced) {
        traced = profrt_allocate(sizeof *traced);
        if (!traced || !stream_start(&traced->stream, (struct stream_name){0, thread->index}))
            return;
        thread->part_data[profrt_part.slot] = traced;
    }
    memcpy(traced->counts, thread->last_counts, sizeof traced->counts);
    traced->is_recording = trace_is_recording();
    /* An ending thread comes back for the probes in its destructors. */
    if (traced->occupants == thread->occupants)
        resume_path(traced, thread->root, thread->last_ticks);
    else
        calls_entered(thread, thread->root, NULL);
    traced->occupants = thread->occupants;
}

void calls_thread_ends(struct prof_thread *thread)
{
    struct traced_thread *traced = prepared(thread);
    if (traced) {
        unwind(traced, 0, thread->last_ticks);
        stream_rest(&traced->stream);
    }
}

void calls_forked(void)
{
    struct prof_thread *thread = profrt_this_thread;
    const struct traced_thread *inherited = thread ? trace_of(thread) : NULL;
    if (!inherited)
        return;
    thread->part_data[profrt_part.slot] = NULL;
    calls_thread_starts(thread);
    struct traced_thread *traced = trace_of(thread);
    if (!traced || !inherited->depth)
        return;
    traced->calls = inherited->calls;
    traced->capacity = inherited->capacity;
    traced->depth = inherited->depth;
    for (uint32_t i = 1; i < traced->depth; i++)
        if (traced->calls[i].node)
            record_number(traced, RECORD_RESUME, thread->last_ticks,
                          traced->calls[i].node->region->index);
}
