#include "runtime/sampling/sampler.h"

#include <errno.h>
#include <string.h>

#include "runtime/format/pages.h"
#include "runtime/record/warning.h"
#include "runtime/system/clock.h"
#include "runtime/system/text.h"

/* Past this many that stand alone, a new thread takes over the sampler of one that has ended. */
enum {
    SEPARATE_SAMPLERS = 128,
    BUCKETS = 1024
};

struct sampler *_Atomic samplers;
static struct sampler *newest;

/* Those in use, by their threads' ids. */
static struct sampler *_Atomic buckets[BUCKETS];

/* Of those that stand alone: how many there are, and the ones not in use, by their `has_run`. */
static size_t alone_count;
static struct sampler *idle[2];

struct sampler *sampler_of(pid_t id)
{
    struct sampler *sampler = buckets[id % BUCKETS];
    while (sampler && sampler->id != id)
        sampler = sampler->same_bucket;
    return sampler;
}

static void set_id(struct sampler *sampler, pid_t id)
{
    if (sampler->id) {
        struct sampler *_Atomic *link = &buckets[sampler->id % BUCKETS];
        while (*link != sampler)
            link = &(*link)->same_bucket;
        *link = sampler->same_bucket;
    }
    sampler->id = id;
    if (id) {
        sampler->same_bucket = buckets[id % BUCKETS];
        buckets[id % BUCKETS] = sampler;
    }
}

static struct sampler *new_sampler(void)
{
    struct sampler *sampler = pages_new(sizeof *sampler);
    if (!sampler)
        return NULL;
    *(newest ? &newest->next : &samplers) = sampler;
    return newest = sampler;
}

static void start(struct sampler *sampler, pid_t id)
{
    static bool has_warned;
    sampler->began = profrt_kernel_nanoseconds(CLOCK_MONOTONIC);
    sampler->began_cpu_time = profrt_kernel_nanoseconds(profrt_cpu_clock(id, CPU_EXACT));
    sampler->last_id = id;
    set_id(sampler, id);
    sampler->occupants++;
    if (!interrupts_start(&sampler->interrupts, id) && errno != EINVAL && errno != ESRCH &&
        !has_warned) {
        has_warned = true;
        profrt_warn("some threads are not sampled: the kernel refused a timer (error %d); see "
                    "'ulimit -i'",
                    errno);
    }
}

void sampler_start_alone(pid_t id)
{
    if (sampler_of(id))
        return;
    struct sampler **list = &idle[!idle[false]], *sampler = *list;
    if (sampler && (alone_count >= SEPARATE_SAMPLERS || !sampler->tree.count))
        *list = sampler->next_idle;
    else if ((sampler = new_sampler()))
        alone_count++;
    if (sampler)
        start(sampler, id);
}

struct sampler *sampler_start_with_record(struct prof_thread *record, struct sampler *previous)
{
    struct sampler *alone = sampler_of(record->id);
    if (alone && !previous && alone->occupants == 1) {
        alone_count -= !alone->record;
        alone->earlier = profrt_kernel_nanoseconds(CLOCK_MONOTONIC) - alone->began;
        alone->record = record;
        return alone;
    }
    if (alone)
        sampler_stop(alone);
    struct sampler *sampler = previous ? previous : new_sampler();
    if (sampler) {
        sampler->record = record;
        start(sampler, record->id);
    }
    return sampler;
}

void sampler_stop(struct sampler *sampler)
{
    interrupts_stop(&sampler->interrupts);
    set_id(sampler, 0);
    if (sampler->record)
        return;
    struct sampler **list = &idle[sampler->has_run];
    sampler->next_idle = *list;
    *list = sampler;
    if (sampler->tree.count)
        sampler->earlier += profrt_kernel_nanoseconds(CLOCK_MONOTONIC) - sampler->began;
    else
        sampler->occupants = 0;
}

uint32_t sampler_probe(const struct sampler *sampler, const struct prof_node *node)
{
    return node && node->thread && node->thread == sampler->record ? node->index : 0;
}

/* The child has no timers and no events. The old samplers stay mapped, and are never touched. */
void samplers_forked(void)
{
    samplers = newest = idle[false] = idle[true] = NULL;
    alone_count = 0;
    memset(buckets, 0, sizeof buckets);
    stack_trees_forked();
    modules_forked();
}
