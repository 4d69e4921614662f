/* A TAU thread's rows and events, from its records. */
#include <math.h>

#include "analysis/readers/tau.h"

struct loading {
    const struct tau_labels *labels;
    struct profile *profile;
    struct tau_paths paths;
    struct index path_of_label;
};

static struct amount *path_amounts(struct loading *loading, uint32_t label, uint64_t calls,
                                   uint64_t child_calls)
{
    struct tau_paths *paths = &loading->paths;
    size_t metric_count = loading->profile->metric_count;
    uint32_t position = index_add(&loading->path_of_label, label, paths->all.count);
    if (position == paths->all.count) {
        APPEND(paths->all, (struct tau_path){&loading->labels->all.items[label], 0, NONE, 0});
        for (size_t m = 0; m < metric_count; m++)
            APPEND(paths->amounts, (struct amount){0});
    }
    paths->all.items[position].calls += calls;
    paths->all.items[position].child_calls += child_calls;
    return paths->amounts.items + position * metric_count;
}

/* Every metric's file repeats the counts, so only the first gives them. */
static void read_timers(struct loading *loading, struct cursor *shared_in, size_t metric,
                        double unit, bool takes_counts)
{
    struct cursor in = *shared_in;
    for (uint64_t count = cursor_number(&in); count--;) {
        uint32_t number = (uint32_t)cursor_number(&in);
        const struct tau_label *label = &loading->labels->all.items[number];
        uint64_t calls = cursor_number(&in) * takes_counts;
        uint64_t child_calls = cursor_number(&in) * takes_counts;
        struct amount *amounts;
        if (label->depth) {
            amounts = path_amounts(loading, number, calls, child_calls);
        } else {
            struct row *row = profile_row(loading->profile, label->region);
            row->calls += calls;
            row->child_calls += child_calls;
            amounts = row_amounts(loading->profile, row);
        }
        amounts[metric].exclusive += tau_read_amount(&in) / unit;
        amounts[metric].inclusive += tau_read_amount(&in) / unit;
    }
    *shared_in = in;
}

/* TAU's plain row is the total, while the model wants what happened outside every context. */
static void take_away(struct event *total, const struct event *part)
{
    if (part->count >= total->count) {
        total->count = 0;
        return;
    }
    double both = (double)total->count;
    total->count -= part->count;
    total->sum -= part->sum;
    double step = event_mean(part) - event_mean(total);
    total->squares = fmax(0, total->squares - part->squares -
                                 step * step * ((double)total->count * (double)part->count / both));
}

static void read_events(struct loading *loading, const struct run *run, struct cursor in)
{
    struct profile *profile = loading->profile;
    struct index plain = {0};
    while (cursor_left(&in)) {
        const struct tau_label *label = &loading->labels->all.items[cursor_number(&in)];
        struct event event = {.region = label->region, .context = NONE};
        event.count = cursor_number(&in);
        event.max = tau_read_amount(&in);
        event.min = tau_read_amount(&in);
        double mean = tau_read_amount(&in);
        event.sum = mean * (double)event.count;
        event.squares = fmax(0, tau_read_amount(&in) - event.sum * mean);
        if (label->depth && !profile->nodes.count)
            tau_build_tree(run, loading->labels, &loading->paths, profile);
        if (label->depth)
            event.context = tau_context_node(loading->labels, label, &loading->paths, profile);
        else
            index_add(&plain, event.region, profile->events.count);
        APPEND(profile->events, event);
    }
    FOR_EACH (event, profile->events) {
        uint32_t total = event->context == NONE ? NONE : index_find(&plain, event->region);
        if (total != NONE)
            take_away(&profile->events.items[total], event);
    }
    size_t kept = 0;
    FOR_EACH (event, profile->events)
        if (event->count)
            profile->events.items[kept++] = *event;
    profile->events.count = kept;
    index_free(&plain);
}

bool tau_load_thread(struct run *run, const struct thread *thread, struct profile *profile)
{
    const struct tau_thread *source = thread->source;
    struct loading loading = {.labels = source->labels, .profile = profile};
    struct cursor events = {0};
    for (size_t m = 0, seen = 0; m < run->metrics.count; m++) {
        if (!(thread->metric_mask >> m & 1))
            continue;
        struct cursor in = source->records[m];
        read_timers(&loading, &in, m, run->metrics.items[m].is_time ? MICROSECONDS : 1, !seen);
        events = seen++ ? events : in;
    }
    if (loading.paths.all.count)
        tau_build_tree(run, loading.labels, &loading.paths, profile);
    FOR_EACH (path, loading.paths.all)
        if (path->node != NONE)
            profile->nodes.items[path->node].stated_child_calls += path->child_calls;
    read_events(&loading, run, events);
    profile_sum_events(profile);
    free(loading.paths.all.items);
    free(loading.paths.amounts.items);
    index_free(&loading.paths.children);
    index_free(&loading.path_of_label);
    return true;
}
