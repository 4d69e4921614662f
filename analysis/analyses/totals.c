#include "analysis/analyses/totals.h"

#include <math.h>

#include "analysis/analyses/merge.h"

/* Until totals_finish, `deviation` holds the sum of squares. */
static inline void spread_add(struct spread *spread, double value, const struct thread *thread)
{
    if (!spread->holder || value < spread->min)
        spread->min = value;
    if (!spread->holder || value > spread->max) {
        spread->max = value;
        spread->holder = thread;
    }
    spread->total += value;
    spread->deviation += value * value;
}

static void spread_finish(struct spread *spread, size_t present, size_t threads)
{
    if (!threads)
        return;
    spread->mean = spread->total / (double)threads;
    spread->min_present = spread->min;
    spread->min = present < threads ? 0 : spread->min;
    spread->deviation =
        sqrt(fmax(0, spread->deviation / (double)threads - spread->mean * spread->mean));
}

double spread_imbalance(const struct spread *spread)
{
    return spread->max > 0 ? fmax(0, 1 - spread->mean / spread->max) : 0;
}

static inline struct region_total *total_for(struct totals *totals, uint32_t region,
                                             size_t metric_count)
{
    while (totals->position_of_region.count <= region)
        APPEND(totals->position_of_region, NONE);
    uint32_t *position = &totals->position_of_region.items[region];
    if (*position == NONE) {
        *position = (uint32_t)totals->regions.count;
        APPEND(totals->regions,
               (struct region_total){.region = region,
                                     .metrics =
                                         must(calloc(metric_count, sizeof(struct metric_total)))});
    }
    return &totals->regions.items[*position];
}

void totals_add(void *state, const struct thread *thread, const struct profile *profile)
{
    struct totals *totals = state;
    if (!profile->rows.count)
        return;
    /* A runtime's own threads work for the others, and count only if there are none. */
    bool is_of_runtime = thread->flags & THREAD_OF_RUNTIME;
    totals->thread_count += !is_of_runtime;
    for (size_t m = 0; m < profile->metric_count; m++)
        *(is_of_runtime ? &totals->runtime_threads_with[m] : &totals->threads_with[m]) +=
            thread->metric_mask >> m & 1;
    FOR_EACH (node, profile->nodes) {
        totals->timed_calls += node->calls - node->untimed_calls;
        totals->untimed_calls += node->untimed_calls;
    }
    totals->probing.muted_calls += profile->probing.muted_calls;
    totals->probing.counted_calls += profile->probing.counted_calls;
    totals->probing.inlined_calls += profile->probing.inlined_calls;
    totals->probing.samples += profile->probing.samples;
    FOR_EACH (row, profile->rows) {
        struct region_total *total = total_for(totals, row->region, profile->metric_count);
        const struct amount *amounts = row_amounts(profile, row);
        total->flags |= row->flags;
        total->threads++;
        total->asleep += row->asleep;
        spread_add(&total->calls, (double)row->calls, thread);
        spread_add(&total->child_calls, (double)row->child_calls, thread);
        for (size_t m = 0; m < profile->metric_count; m++) {
            if (thread->metric_mask >> m & 1) {
                total->metrics[m].threads++;
                spread_add(&total->metrics[m].exclusive, amounts[m].exclusive, thread);
                spread_add(&total->metrics[m].inclusive, amounts[m].inclusive, thread);
            }
        }
    }
    FOR_EACH (event, profile->event_totals) {
        uint32_t position = index_add(&totals->event_index, event->region, totals->events.count);
        if (position == totals->events.count)
            APPEND(totals->events, (struct event){.region = event->region, .context = NONE});
        event_add(&totals->events.items[position], event);
    }
}

void totals_finish(struct totals *totals, const struct run *run)
{
    if (!totals->thread_count) {
        totals->thread_count = totals->runtime_threads_with[0];
        memcpy(totals->threads_with, totals->runtime_threads_with, sizeof totals->threads_with);
    }
    FOR_EACH (total, totals->regions) {
        spread_finish(&total->calls, total->threads, totals->thread_count);
        spread_finish(&total->child_calls, total->threads, totals->thread_count);
        for (size_t m = 0; m < run->metrics.count; m++) {
            struct metric_total *metric = &total->metrics[m];
            spread_finish(&metric->exclusive, metric->threads, totals->threads_with[m]);
            spread_finish(&metric->inclusive, metric->threads, totals->threads_with[m]);
            totals->whole[m] += metric->exclusive.total;
        }
    }
}

struct totals totals_of(struct run *run, const thread_list *threads)
{
    struct totals totals = {0};
    visit_threads(run, threads, &(struct visitor){totals_add, &totals}, 1);
    totals_finish(&totals, run);
    return totals;
}

struct totals totals_by_process(struct run *run, const thread_list *threads)
{
    struct totals totals = {0};
    for (size_t first = 0, end = 0; first < threads->count; first = end) {
        while (end < threads->count &&
               threads->items[end]->process == threads->items[first]->process)
            end++;
        struct profile sum =
            merge_threads(run, &(thread_list){threads->items + first, end - first, 0});
        totals_add(&totals, threads->items[first], &sum);
        profile_free(&sum);
    }
    totals_finish(&totals, run);
    return totals;
}

const struct region_total *totals_find(const struct totals *totals, uint32_t region)
{
    uint32_t position =
        region < totals->position_of_region.count ? totals->position_of_region.items[region] : NONE;
    return position == NONE ? NULL : &totals->regions.items[position];
}

static int by_exclusive(const void *left, const void *right, void *metric)
{
    const struct region_total *a = *(const struct region_total *const *)left;
    const struct region_total *b = *(const struct region_total *const *)right;
    double of_a = a->metrics[*(size_t *)metric].exclusive.total;
    double of_b = b->metrics[*(size_t *)metric].exclusive.total;
    return of_a != of_b ? COMPARE(of_b, of_a) : COMPARE(a->region, b->region);
}

const struct region_total **totals_by_exclusive(const struct totals *totals, size_t metric)
{
    const struct region_total **order =
        NEW_ARRAY(const struct region_total *, totals->regions.count);
    for (size_t i = 0; i < totals->regions.count; i++)
        order[i] = &totals->regions.items[i];
    qsort_r(order, totals->regions.count, sizeof *order, by_exclusive, &metric);
    return order;
}

void totals_free(struct totals *totals)
{
    FOR_EACH (total, totals->regions)
        free(total->metrics);
    free(totals->regions.items);
    free(totals->events.items);
    free(totals->position_of_region.items);
    index_free(&totals->event_index);
}
