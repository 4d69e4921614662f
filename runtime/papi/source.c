/* The counters of PROF_METRICS, as the core sees them. */
#include <pthread.h>

#include "runtime/core/metrics.h"
#include "runtime/papi/group.h"

enum {
    MOST_GROUPS = 4
};

struct counter_set {
    struct open_group groups[MOST_GROUPS];
};

static struct group groups[MOST_GROUPS];
static int group_count, counter_count;

/* Lists of available events are not to be trusted, so a counter is tried with its whole group. */
static const char *try_group(const struct group *group)
{
    struct open_group open;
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
    wanted.places[wanted.count - 1] = counter_count++;
    *group = wanted;
    return NULL;
}

static void close_groups(struct counter_set *set, int count, bool inherited)
{
    for (int g = 0; g < count; g++)
        groups[g].methods->close(&groups[g], &set->groups[g], inherited);
}

static void *start(const char **cause)
{
    static __thread struct counter_set set __attribute__((tls_model("global-dynamic")));
    for (int g = 0; g < group_count; g++) {
        if ((*cause = groups[g].methods->open(&groups[g], &set.groups[g]))) {
            close_groups(&set, g, false);
            return NULL;
        }
    }
    return &set;
}

static bool read_set(void *set, int64_t *counts)
{
    /* A read is a cancellation point, and a probe must not be one. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    bool all_read = true;
    for (int g = 0; all_read && g < group_count; g++) {
        long long values[MAX_METRICS];
        all_read =
            groups[g].methods->read(&groups[g], &((struct counter_set *)set)->groups[g], values);
        for (int i = 0; all_read && i < groups[g].count; i++)
            counts[groups[g].places[i]] = values[i];
    }
    pthread_setcancelstate(cancel_state, NULL);
    return all_read;
}

static void stop(void *set)
{
    close_groups(set, group_count, false);
}

static void forked(void *set)
{
    close_groups(set, group_count, true);
}

extern const struct prof_counter_source profrt_counter_source;
const struct prof_counter_source profrt_counter_source = {choose, start, read_set, stop, forked};
