#include "analysis/summary/traffic.h"

#include <math.h>

#include "analysis/support/text.h"
#include "runtime/format/tracked_events.h"

struct gathering {
    const struct survey *survey;
    const struct profile *profile;
    traffic_list list;
    struct index by_place;
};

/* CHANNEL_COUNT for any other region. */
static enum channel channel_of_call(const struct survey *survey, uint32_t region)
{
    if (survey->run->regions.items[region].kind == KIND_IO)
        return CHANNEL_FILES;
    const struct mpi_routine *routine = mpi_find_routine(&survey->mpi, region);
    return !routine || routine->class == MPI_CLASS_OTHER ? CHANNEL_COUNT
           : routine->class == MPI_CLASS_COLLECTIVE      ? CHANNEL_COLLECTIVES
           : routine->class == MPI_CLASS_IO              ? CHANNEL_FILES
                                                         : CHANNEL_MESSAGES;
}

static bool counts_reads(const char *event)
{
    return starts_with(event, EVENT_BYTES_READ EVENT_FILE_OPENING) ||
           !strcmp(event, "Bytes Read") || !strcmp(event, EVENT_FILE_READ);
}

/* TAU has each file's events as well as their total, and only the total is taken. */
static enum channel channel_of_event(const char *event)
{
    if (counts_reads(event) || starts_with(event, EVENT_BYTES_WRITTEN EVENT_FILE_OPENING) ||
        !strcmp(event, "Bytes Written") || !strcmp(event, EVENT_FILE_WRITTEN))
        return CHANNEL_FILES;
    if (!strcmp(event, EVENT_SIZE_SENT) || !strcmp(event, EVENT_SIZE_RECEIVED))
        return CHANNEL_MESSAGES;
    return starts_with(event, EVENT_SIZE_FOR) ? CHANNEL_COLLECTIVES : CHANNEL_COUNT;
}

static struct traffic *entry_for(struct gathering *gathering, enum channel channel, uint32_t node)
{
    uint32_t routine = routine_around(gathering->survey->run, gathering->profile, node);
    uint32_t position =
        index_add(&gathering->by_place, (uint64_t)routine << 8 | channel, gathering->list.count);
    if (position == gathering->list.count)
        APPEND(gathering->list, (struct traffic){channel, routine, .call = NONE});
    return &gathering->list.items[position];
}

static void add_calls(struct gathering *gathering, uint32_t region, uint32_t node, uint64_t calls,
                      double seconds)
{
    enum channel channel = channel_of_call(gathering->survey, region);
    if (channel == CHANNEL_COUNT)
        return;
    struct traffic *entry = entry_for(gathering, channel, node);
    entry->calls += (double)calls;
    entry->seconds += seconds;
    if (entry->call == NONE || seconds > entry->longest) {
        entry->longest = seconds;
        entry->call = region;
    }
}

static void add_sizes(struct gathering *gathering, const struct event *event)
{
    const char *name = gathering->survey->run->regions.items[event->region].name;
    enum channel channel = channel_of_event(name);
    if (channel == CHANNEL_COLLECTIVES && event->context != NONE)
        channel = channel_of_call(gathering->survey,
                                  gathering->profile->nodes.items[event->context].region);
    if (channel == CHANNEL_COUNT)
        return;
    struct traffic *entry = entry_for(gathering, channel, event->context);
    entry->transfers += (double)event->count;
    entry->bytes += event->sum;
    entry->reads += counts_reads(name) ? (double)event->count : 0;
}

/* A foreign profile may know where the calls were but not where the bytes were, or the reverse.
   Then the channel's figures are only known together. */
static void join_if_apart(traffic_list *list, enum channel channel)
{
    struct traffic *sizes_only = NULL;
    bool is_apart = true;
    FOR_EACH (entry, *list) {
        if (entry->channel == channel && entry->transfers > 0) {
            is_apart &= entry->calls == 0;
            sizes_only = entry;
        }
    }
    if (!is_apart || !sizes_only)
        return;
    struct traffic total = traffic_total(list, channel, INFINITY);
    total.routine = total.routine != NONE ? total.routine : sizes_only->routine;
    FOR_EACH (entry, *list)
        entry->channel = entry->channel == channel ? CHANNEL_COUNT : entry->channel;
    *sizes_only = total;
}

static int longest_first(const void *left, const void *right)
{
    return COMPARE(((const struct traffic *)right)->seconds,
                   ((const struct traffic *)left)->seconds);
}

traffic_list traffic_of(const struct survey *survey, const struct thread *thread)
{
    struct profile profile = {0};
    profile_load(&profile, survey->run, thread);
    struct gathering gathering = {survey, &profile, .list = {0}};
    for (uint32_t i = 0; i < profile.nodes.count; i++) {
        const struct node *node = &profile.nodes.items[i];
        /* MPI-IO's own reads and writes are within its time already. */
        if (node->calls && (!i || channel_of_call(survey, node->caller) == CHANNEL_COUNT))
            add_calls(&gathering, node->region, i, node->calls,
                      node_amounts(&profile, i)->inclusive);
    }
    for (size_t i = 0; !profile.nodes.count && i < profile.rows.count; i++) {
        const struct row *row = &profile.rows.items[i];
        add_calls(&gathering, row->region, NONE, row->calls, row_amounts(&profile, row)->inclusive);
    }
    FOR_EACH (event, profile.events)
        add_sizes(&gathering, event);
    SORT(gathering.list, longest_first);
    for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++)
        join_if_apart(&gathering.list, channel);
    profile_free(&profile);
    index_free(&gathering.by_place);
    return gathering.list;
}

struct traffic traffic_total(const traffic_list *list, enum channel channel, double mean_size)
{
    struct traffic total = {channel, NONE, .call = NONE};
    FOR_EACH (entry, *list) {
        if (entry->channel != channel ||
            (isfinite(mean_size) &&
             !(entry->transfers > 0 && entry->bytes <= mean_size * entry->transfers)))
            continue;
        if (total.call == NONE) {
            total.routine = entry->routine;
            total.call = entry->call;
        }
        total.seconds += entry->seconds;
        total.calls += entry->calls;
        total.transfers += entry->transfers;
        total.bytes += entry->bytes;
        total.reads += entry->reads;
    }
    return total;
}
