/* A counting run's counters. The core reads them as it would PAPI's, at each entry and exit. */
#include "runtime/counting/cache.h"
#include "runtime/counting/emit.h"
#include "runtime/counting/traffic.h"
#include "runtime/format/scan.h"
#include "runtime/record/metrics.h"
#include "runtime/record/warning.h"
#include "runtime/system/text.h"

enum {
    /* More readings in the original code than a signal handler's probes would take. */
    MOST_READINGS_OUTSIDE = 1000
};

static const char *choose(const char *name)
{
    static bool is_tried;
    static const char *cause, *traffic_cause;
    if (!is_tried && !(cause = counting_cache_create()))
        traffic_cause = traffic_model_create();
    is_tried = true;
    return cause || !scan_has_prefix(name, TRAFFIC_PREFIX) ? cause : traffic_cause;
}

static void *start(const char **cause, uint32_t *lacking)
{
    (void)cause;
    *lacking = 0;
    traffic_thread_starts();
    counting_begin();
    return &counting_thread;
}

static bool give_up(const char *cause)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&warned))
        profrt_warn("operations are not counted: %s", cause);
    return false;
}

static bool read_counts(void *set, int64_t *counts)
{
    static __thread unsigned readings_outside;
    memcpy(counts, ((struct counting_thread *)set)->counts, sizeof counting_thread.counts);
    readings_outside = counting_is_active() ? 0 : readings_outside + 1;
    if (counting_failure())
        return give_up(counting_failure());
    return readings_outside < MOST_READINGS_OUTSIDE ||
           give_up("a thread has jumped out of a signal handler");
}

static void stop(void *set)
{
    if (set == &counting_thread)
        traffic_thread_ends();
}

static void forked(void *set)
{
    (void)set;
    traffic_forked();
}

const struct prof_counter_source profrt_counter_source = {choose, start,  read_counts,
                                                          stop,   forked, NULL};
