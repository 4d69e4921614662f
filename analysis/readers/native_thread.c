/* A thread's nodes and events. */
#include "analysis/readers/native.h"

/* Reads the head of the section, and returns the record's own mask of metrics. */
static uint32_t read_head(struct cursor *in, struct thread *thread)
{
    thread->number = (uint32_t)cursor_number(in);
    thread->id = (int)cursor_number(in);
    thread->occupants = (uint32_t)cursor_number(in);
    thread->flags = (uint32_t)cursor_number(in);
    return (uint32_t)cursor_index(in, 1U << MAX_METRICS);
}

bool native_describe_thread(struct thread *thread)
{
    struct cursor in = thread->encoded;
    uint32_t mask = read_head(&in, thread);
    for (int m = 0; m < MAX_METRICS; m++)
        if (mask >> m & 1 && thread->process->metrics[m] != NONE)
            thread->metric_mask |= 1U << thread->process->metrics[m];
    return !in.failed && mask & 1;
}

static void read_nodes(struct cursor *shared_in, const struct run *run,
                       const struct process *process, uint32_t mask, struct profile *profile)
{
    struct cursor local = *shared_in, *in = &local; /* so that it can stay in registers */
    size_t count = cursor_count(in);
    for (size_t i = 0; i < count; i++) {
        uint64_t distance_and_flags = cursor_number(in), distance = distance_and_flags >> 4;
        struct node node = {.parent = NONE, .caller = NONE, .flags = distance_and_flags & 0xF};
        node.region = read_region(in, process);
        if (distance > i || (i && !distance) || (!i && node.flags & NODE_RECURSIVE))
            cursor_fail(in);
        if (in->failed)
            break;
        if (i) {
            node.parent = (uint32_t)(i - distance);
            node.caller = node.flags & NODE_RECURSIVE ? read_region(in, process)
                                                      : profile->nodes.items[node.parent].region;
        }
        node.calls = cursor_number(in);
        uint64_t timed_calls = node.flags & NODE_UNTIMED ? cursor_number(in) : node.calls;
        node.untimed_calls = timed_calls < node.calls ? node.calls - timed_calls : 0;
        struct amount *amounts = node_amounts(profile, profile_add_node(profile, node));
        for (uint32_t left = mask; left; left &= left - 1) {
            uint32_t metric = process->metrics[__builtin_ctz(left)];
            double value = (double)cursor_number(in);
            if (metric != NONE)
                amounts[metric].exclusive =
                    run->metrics.items[metric].is_time ? value / 1e9 : value;
        }
    }
    *shared_in = local;
}

static void read_events(struct cursor *in, const struct process *process, struct profile *profile)
{
    while (cursor_left(in)) {
        struct event event = {.region = read_region(in, process)};
        event.context = (uint32_t)cursor_index(in, profile->nodes.count + 1) - 1;
        event.count = cursor_number(in);
        event.min = cursor_real(in);
        event.max = cursor_real(in);
        event.sum = cursor_real(in);
        event.squares = cursor_real(in);
        APPEND(profile->events, event);
    }
}

bool native_load_thread(struct run *run, const struct thread *thread, struct profile *profile)
{
    struct cursor in = thread->encoded;
    uint32_t mask = read_head(&in, &(struct thread){0});
    uint64_t current = cursor_number(&in);
    read_nodes(&in, run, thread->process, mask, profile);
    read_events(&in, thread->process, profile);
    if (in.failed || !profile->nodes.count || current > profile->nodes.count)
        return false;
    profile->current = (uint32_t)current - 1;
    FOR_EACH_REGISTERED (model_extension, extension)
        if (extension->thread_decoded)
            extension->thread_decoded(run, thread, profile);
    profile_sum_tree(profile);
    profile_sum_events(profile);
    return true;
}
