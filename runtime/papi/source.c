/* The counters of PROF_METRICS, as the core sees them. */
#include <pthread.h>

#include "runtime/core/part.h"
#include "runtime/papi/group.h"
#include "runtime/papi/overflows.h"
#include "runtime/record/metrics.h"
#include "runtime/system/clock.h"

enum {
    MOST_GROUPS = 4,
    TICKS_BETWEEN_CHECKS = 1 << 24, /* from milliseconds to a second, by the processor */
};

struct counter_set {
    struct open_group groups[MOST_GROUPS];
    bool is_open, has_node; /* it reads the counters of the whole node */
    int64_t next_check;
};

static struct group groups[MOST_GROUPS];
static int group_count, counter_count;

static struct {
    bool is_known;
    struct perf_event_attr event;
} overflows[MAX_METRICS];

/* Lists of available events are not to be trusted, so a counter is tried with its whole group. */
static const char *try_group(const struct group *group)
{
    struct open_group open = {.leader = -1};
    long long counts[MAX_METRICS];
    const char *cause = group->methods->open(group, &open);
    if (cause)
        return cause;
    if (!group->methods->read(group, &open, counts))
        cause = "it starts, but cannot be read; another user may hold the counters";
    group->methods->close(group, &open, false);
    return cause;
}

static const char *choose(const char *name)
{
    struct group wanted = {.count = 1};
    const char *cause = find_papi_event(name, &wanted);
    if (cause && find_kernel_event(name, &wanted))
        return cause;
    if ((cause = try_group(&wanted)))
        return cause;

    double joules_per_count = wanted.joules_per_count;
    struct group *group = groups;
    while (group < groups + group_count &&
           (group->methods != wanted.methods || group->component != wanted.component))
        group++;
    if (group == groups + MOST_GROUPS)
        return "a run can use at most 4 PAPI components";
    if (group < groups + group_count) {
        int code = wanted.codes[0];
        wanted = *group;
        wanted.codes[wanted.count++] = code;
        if (try_group(&wanted))
            return "it conflicts with the counters before it; measure it in a run of its own";
    } else {
        group_count++;
    }
    overflows[counter_count].is_known = find_overflow_event(name, &overflows[counter_count].event);
    wanted.places[wanted.count - 1] = counter_count++;
    *group = wanted;
    if (group->is_node_wide)
        describe_node_wide(name, joules_per_count);
    return NULL;
}

static __thread struct counter_set own_set __attribute__((tls_model("global-dynamic")));

static bool has_group(const struct counter_set *set, int group)
{
    return set->has_node || !groups[group].is_node_wide;
}

static void close_groups(struct counter_set *set, int count, bool inherited)
{
    set->is_open = false;
    for (int g = 0; g < count; g++)
        if (has_group(set, g))
            groups[g].methods->close(&groups[g], &set->groups[g], inherited);
}

static void check_coverage(struct counter_set *set)
{
    for (int g = 0; set->is_open && g < group_count; g++)
        note_coverage(&set->groups[g]);
}

static void refresh(void)
{
    if (profrt_this_thread && profrt_this_thread->counter_set)
        check_coverage(profrt_this_thread->counter_set);
}

static void *start(const char **cause, uint32_t *lacking)
{
    static struct prof_part part = {
        .forked = forget_coverage, .refresh = refresh, .encode = encode_coverage};
    static atomic_flag has_part = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_part))
        profrt_add_part(&part);

    struct counter_set *set = &own_set;
    *set = (struct counter_set){0};
    for (int g = 0; g < group_count; g++) {
        set->has_node |= groups[g].is_node_wide && claim_node();
        set->groups[g].leader = -1;
        for (int i = 0; !has_group(set, g) && i < groups[g].count; i++)
            *lacking |= 1U << groups[g].places[i];
        if (has_group(set, g) && (*cause = groups[g].methods->open(&groups[g], &set->groups[g]))) {
            close_groups(set, g, false);
            return NULL;
        }
    }
    set->is_open = true;
    return set;
}

static bool read_set(void *counters, int64_t *counts)
{
    struct counter_set *set = counters;
    /* A read is a cancellation point, and a probe must not be one. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    bool all_read = true;
    for (int g = 0; all_read && g < group_count; g++) {
        long long values[MAX_METRICS] = {0};
        all_read =
            !has_group(set, g) || groups[g].methods->read(&groups[g], &set->groups[g], values);
        for (int i = 0; all_read && i < groups[g].count; i++)
            counts[groups[g].places[i]] = values[i];
    }
    pthread_setcancelstate(cancel_state, NULL);
    if (profrt_ticks() >= set->next_check) {
        check_coverage(set);
        set->next_check = profrt_ticks() + TICKS_BETWEEN_CHECKS;
    }
    return all_read;
}

static void stop(void *set)
{
    check_coverage(set);
    close_groups(set, group_count, false);
}

static void forked(void *set)
{
    close_groups(set, group_count, true);
}

static bool kernel_event(unsigned counter, struct perf_event_attr *event)
{
    *event = overflows[counter].event;
    return overflows[counter].is_known;
}

extern const struct prof_counter_source profrt_counter_source;
const struct prof_counter_source profrt_counter_source = {choose, start,  read_set,
                                                          stop,   forked, kernel_event};
