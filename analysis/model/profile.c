#include "analysis/model/profile.h"

#include <math.h>

void profile_free(struct profile *profile)
{
    free(profile->nodes.items);
    free(profile->node_amounts.items);
    free(profile->rows.items);
    free(profile->row_amounts.items);
    free(profile->events.items);
    free(profile->event_totals.items);
    free(profile->stack_events.items);
    free(profile->row_of_region.items);
    *profile = (struct profile){0};
}

static void clear(struct profile *profile)
{
    FOR_EACH (row, profile->rows)
        profile->row_of_region.items[row->region] = NONE;
    profile->nodes.count = profile->rows.count = 0;
    profile->events.count = profile->event_totals.count = profile->stack_events.count = 0;
    profile->current = NONE;
    profile->probing = (struct probing){0};
}

void profile_load(struct profile *profile, struct run *run, const struct thread *thread)
{
    clear(profile);
    profile->metric_count = run->metrics.count;
    if (run->load(run, thread, profile))
        return;
    clear(profile);
    uint64_t key = hash_number(hash_number(1, thread->number), (uint64_t)thread->process->id);
    if (index_add(&run->damaged_threads, key, run->damage.count) == run->damage.count)
        APPEND(run->damage, format_text("Thread %u of process %d is damaged, and is left out.",
                                        thread->number, thread->process->id));
}

const struct row *profile_find_row(const struct profile *profile, uint32_t region)
{
    uint32_t row =
        region < profile->row_of_region.count ? profile->row_of_region.items[region] : NONE;
    return row == NONE ? NULL : &profile->rows.items[row];
}

static inline struct row *append_row(struct profile *profile, uint32_t region)
{
    size_t index = profile->rows.count;
    RESERVE(profile->rows, index + 1);
    RESERVE(profile->row_amounts, (index + 1) * profile->metric_count);
    profile->rows.items[profile->rows.count++] = (struct row){.region = region};
    zero_amounts(profile->row_amounts.items + index * profile->metric_count, profile->metric_count);
    return &profile->rows.items[index];
}

struct row *profile_append_row(struct profile *profile, uint32_t region)
{
    return append_row(profile, region);
}

__attribute__((always_inline)) static inline struct row *find_or_add_row(struct profile *profile,
                                                                         uint32_t region)
{
    while (profile->row_of_region.count <= region)
        APPEND(profile->row_of_region, NONE);
    uint32_t *position = &profile->row_of_region.items[region];
    if (*position != NONE)
        return &profile->rows.items[*position];
    *position = (uint32_t)profile->rows.count;
    return append_row(profile, region);
}

struct row *profile_row(struct profile *profile, uint32_t region)
{
    return find_or_add_row(profile, region);
}

static inline bool is_all_zero(const struct amount *amounts, size_t count)
{
    while (count && amounts[count - 1].inclusive == 0)
        count--;
    return !count;
}

__attribute__((always_inline)) static inline void sum_tree(struct profile *profile,
                                                           size_t metric_count)
{
    for (size_t i = profile->nodes.count; i--;) {
        struct amount *amounts = node_amounts(profile, i);
        uint32_t parent = profile->nodes.items[i].parent;
        for (size_t m = 0; m < metric_count; m++) {
            amounts[m].inclusive += amounts[m].exclusive;
            if (parent != NONE)
                node_amounts(profile, parent)[m].inclusive += amounts[m].inclusive;
        }
    }
    bool has_folded = false;
    for (size_t i = 0; i < profile->nodes.count; i++) {
        const struct node *node = &profile->nodes.items[i];
        const struct amount *amounts = node_amounts(profile, i);
        if (!node->calls && is_all_zero(amounts, metric_count))
            continue;
        if (node->caller != NONE && node->calls)
            find_or_add_row(profile, node->caller)->child_calls += node->calls;
        struct row *row = find_or_add_row(profile, node->region);
        row->calls += node->calls;
        row->flags |= figure_flags_of(node->flags) & ~(uint32_t)CALLS_ESTIMATED;
        row->asleep += node->asleep;
        has_folded |= node->flags & NODE_FOLDED;
        /* A recursive node lies within the outermost call, which has counted it already. */
        struct amount *totals = row_amounts(profile, row);
        for (size_t m = 0; m < metric_count; m++) {
            totals[m].exclusive += amounts[m].exclusive;
            totals[m].inclusive += node->flags & NODE_RECURSIVE ? 0 : amounts[m].inclusive;
        }
    }
    if (!has_folded)
        return;
    /* A folded node may lie within a call of its own routine, which would count it twice. */
    for (size_t i = 0; i < profile->rows.count * metric_count; i++) {
        struct amount *total = &profile->row_amounts.items[i];
        total->inclusive =
            fmax(total->exclusive,
                 fmin(total->inclusive, node_amounts(profile, 0)[i % metric_count].inclusive));
    }
}

/* Most runs have one metric, for which the inner loops fall away. */
void profile_sum_tree(struct profile *profile)
{
    if (profile->metric_count == 1)
        sum_tree(profile, 1);
    else
        sum_tree(profile, profile->metric_count);
}

uint64_t *count_child_calls(const struct profile *profile)
{
    uint64_t *counts = NEW_ARRAY(uint64_t, profile->nodes.count);
    for (size_t i = profile->nodes.count; i--;) {
        const struct node *node = &profile->nodes.items[i];
        if (node->stated_child_calls)
            counts[i] = node->stated_child_calls;
        if (i)
            counts[node->parent] += node->calls;
    }
    return counts;
}

void event_add(struct event *total, const struct event *more)
{
    if (!more->count)
        return;
    if (total->count) {
        double step = event_mean(more) - event_mean(total);
        double both = (double)total->count + (double)more->count;
        total->squares += step * step * ((double)total->count * (double)more->count / both);
    }
    total->min = total->count ? fmin(total->min, more->min) : more->min;
    total->max = total->count ? fmax(total->max, more->max) : more->max;
    total->squares += more->squares;
    total->sum += more->sum;
    total->count += more->count;
}

double event_mean(const struct event *event)
{
    return event->count ? event->sum / (double)event->count : 0;
}

double event_deviation(const struct event *event)
{
    return event->count ? sqrt(event->squares / (double)event->count) : 0;
}

void profile_sum_events(struct profile *profile)
{
    struct index by_region = {0};
    FOR_EACH (event, profile->events) {
        uint32_t position = index_add(&by_region, event->region, profile->event_totals.count);
        if (position == profile->event_totals.count)
            APPEND(profile->event_totals, (struct event){.region = event->region, .context = NONE});
        event_add(&profile->event_totals.items[position], event);
    }
    index_free(&by_region);
}
