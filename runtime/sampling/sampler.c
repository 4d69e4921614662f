#include "runtime/sampling/sampler.h"

#include <errno.h>

#include "runtime/core/clock.h"
#include "runtime/core/text.h"
#include "runtime/format/pages.h"

/* Past this many that stand alone, a new thread takes over the sampler of one that has ended. */
enum {
    SEPARATE_SAMPLERS = 128
};

struct sampler *_Atomic samplers;
static struct sampler *newest;

struct sampler *sampler_of(pid_t id)
{
    for (struct sampler *sampler = samplers; sampler; sampler = sampler->next)
        if (sampler->id == id)
            return sampler;
    return NULL;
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
    sampler->began = profrt_nanoseconds(CLOCK_MONOTONIC);
    sampler->last_id = id;
    sampler->id = id;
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
    struct sampler *idle = NULL;
    size_t count = 0;
    for (struct sampler *sampler = samplers; sampler; sampler = sampler->next) {
        if (sampler->id == id)
            return;
        count += !sampler->record;
        if (!sampler->id && !sampler->record && !(idle && !idle->has_run))
            idle = sampler;
    }
    if (!idle || (count < SEPARATE_SAMPLERS && idle->tree.count))
        idle = new_sampler();
    if (idle)
        start(idle, id);
}

struct sampler *sampler_start_with_record(struct prof_thread *record, struct sampler *previous)
{
    struct sampler *alone = sampler_of(record->id);
    if (alone && !previous && alone->occupants == 1) {
        alone->earlier = profrt_nanoseconds(CLOCK_MONOTONIC) - alone->began;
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
    sampler->id = 0;
    if (sampler->record)
        return;
    if (sampler->tree.count)
        sampler->earlier += profrt_nanoseconds(CLOCK_MONOTONIC) - sampler->began;
    else
        sampler->occupants = 0;
}

uint32_t sampler_probe(const struct sampler *sampler, const struct __prof_node *current)
{
    const struct prof_node *node = (const struct prof_node *)current;
    return node && node->thread && node->thread == sampler->record ? node->index : 0;
}

/* The child has no timers and no events. The old samplers stay mapped, and are never touched. */
void samplers_forked(void)
{
    samplers = newest = NULL;
    stack_trees_forked();
    modules_forked();
}
