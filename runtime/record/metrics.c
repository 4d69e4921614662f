#include "runtime/record/metrics.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <strings.h>

#include "runtime/record/settings.h"
#include "runtime/record/warning.h"
#include "runtime/system/clock.h"
#include "runtime/system/loader.h"
#include "runtime/system/text.h"

static const struct prof_counter_source *source;

/* A list with a comma is split there. Any other is split at each ':' that is not part of "::". */
static const char *end_of_name(const char *name, bool by_comma)
{
    for (; *name; name++) {
        if (name[0] == ':' && name[1] == ':')
            name++;
        else if (*name == (by_comma ? ',' : ':'))
            break;
    }
    return name;
}

static bool is_known(const char *name)
{
    for (unsigned i = 0; i < profrt_metrics.count; i++)
        if (!strcasecmp(name, profrt_metrics.names[i]))
            return true;
    for (unsigned i = 0; i < profrt_metrics.missing_count; i++)
        if (!strcasecmp(name, profrt_metrics.missing[i].name))
            return true;
    return false;
}

static const char *choose_counter(const char *name)
{
    static const char *load_failure;
    if (!source && !load_failure)
        source = profrt_load_symbol(profrt_settings.count ? "counting" : "papi",
                                    "profrt_counter_source", &load_failure);
    return source ? source->choose(name) : load_failure;
}

static void choose(const char *name)
{
    struct prof_metrics *metrics = &profrt_metrics;
    bool is_cpu_time = !strcasecmp(name, "CPU_TIME");
    const char *cause = metrics->count == MAX_METRICS ? "a run measures at most 16 metrics"
                        : is_cpu_time                 ? NULL
                                                      : choose_counter(name);
    if (cause) {
        profrt_warn_once_per_job("%s is not measured: %s", name, cause);
        if (metrics->missing_count < MAX_REQUESTED_METRICS &&
            (cause = profrt_copy_text(cause, strlen(cause)))) {
            metrics->missing[metrics->missing_count].name = name;
            metrics->missing[metrics->missing_count++].cause = cause;
        }
    } else if (is_cpu_time) {
        memmove(&metrics->names[2], &metrics->names[1], (metrics->count++ - 1) * sizeof(char *));
        metrics->names[metrics->first_counter++] = "CPU_TIME";
    } else {
        metrics->names[metrics->count++] = name;
    }
}

void profrt_metrics_choose(void)
{
    bool by_comma = strchr(profrt_settings.metrics, ',');
    for (const char *next = profrt_settings.metrics; *next;) {
        const char *start = next + strspn(next, " \t"), *end = end_of_name(start, by_comma);
        next = end + !!*end;
        while (end > start && strchr(" \t\r\n", end[-1]))
            end--;
        char *name = profrt_copy_text(start, (size_t)(end - start));
        for (char *at = name; name && !strncasecmp(name, "PAPI_", 5) && *at; at++)
            *at = (char)toupper((unsigned char)*at);
        if (name && *name && !is_known(name))
            choose(name);
    }
}

void profrt_counters_start(struct prof_thread *thread)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    uint32_t mask = (1U << profrt_metrics.count) - 1;
    if (profrt_metrics.count > profrt_metrics.first_counter) {
        const char *cause = "";
        if (thread->counter_set)
            source->forked(thread->counter_set);
        uint32_t lacking = 0;
        thread->counter_set = source->start(&cause, &lacking);
        mask &= ~(lacking << profrt_metrics.first_counter);
        if (!thread->counter_set) {
            mask = (1U << profrt_metrics.first_counter) - 1;
            if (!atomic_flag_test_and_set(&warned))
                profrt_warn("thread %u has no counters: %s", thread->index, cause);
        }
    }
    /* A record's counts are absent if any of its occupants lacked them. */
    thread->metric_mask = thread->metric_mask ? thread->metric_mask & mask : mask;
    if (profrt_metrics.count > 1)
        profrt_counters_charge(thread, NULL);
}

bool profrt_counter_event(unsigned metric, struct perf_event_attr *event)
{
    return source->kernel_event &&
           source->kernel_event(metric - profrt_metrics.first_counter, event);
}

void profrt_counters_stop(struct prof_thread *thread)
{
    void *set = thread->counter_set;
    thread->counter_set = NULL;
    if (set)
        source->stop(set);
}

/* PAPI cannot be entered again from a signal handler. Its counts go to the interrupted call. */
static __thread volatile bool reading;

void profrt_counters_abandon_read(void)
{
    if (reading && profrt_busy)
        profrt_busy--;
    reading = false;
}

void profrt_counters_charge(struct prof_thread *thread, struct prof_node *node)
{
    if (reading)
        return;
    reading = true;
    profrt_busy++;
    int saved_errno = errno;
    int64_t counts[MAX_METRICS] = {0};
    unsigned count = profrt_metrics.first_counter;
    if (count > 1)
        counts[1] = profrt_kernel_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    if (thread->counter_set) {
        if (source->read(thread->counter_set, &counts[count]))
            count = profrt_metrics.count;
        else
            thread->metric_mask &= (1U << count) - 1;
    }
    for (unsigned m = 1; m < count; m++) {
        /* A preset that subtracts one event from another may step back. */
        if (node)
            node->amounts[m] += counts[m] - thread->last_counts[m];
        thread->last_counts[m] = counts[m];
    }
    errno = saved_errno;
    profrt_busy--;
    reading = false;
}
