#include "analysis/analyses/merge.h"

static bool is_same_step(const struct node *a, const struct node *b)
{
    return a->parent == b->parent && a->region == b->region && a->caller == b->caller &&
           !((a->flags ^ b->flags) & NODE_RECURSIVE);
}

/* Ranks mostly make their nodes in one order, so the last thread's place is tried first. */
static uint32_t place_of(struct merging *merging, struct node step, uint32_t likely)
{
    struct profile *sum = &merging->sum;
    if (likely < sum->nodes.count && is_same_step(&sum->nodes.items[likely], &step))
        return likely;
    uint64_t key = hash_number(hash_number(step.parent, step.region),
                               step.flags & NODE_RECURSIVE ? step.caller : NONE);
    uint32_t place = index_add(&merging->paths, key, sum->nodes.count);
    return place == sum->nodes.count ? profile_add_node(sum, step) : place;
}

static void add_amounts(struct amount *sum, const struct amount *more, size_t count)
{
    for (size_t m = 0; m < count; m++) {
        sum[m].exclusive += more[m].exclusive;
        sum[m].inclusive += more[m].inclusive;
    }
}

static void add_tree(struct merging *merging, const struct profile *profile)
{
    struct profile *sum = &merging->sum;
    while (merging->places.count < profile->nodes.count)
        APPEND(merging->places, NONE);
    uint32_t *places = merging->places.items;
    for (size_t i = 0; i < profile->nodes.count; i++) {
        const struct node *node = &profile->nodes.items[i];
        struct node step = {node->region, NONE, NONE, .flags = node->flags & NODE_RECURSIVE};
        if (i) {
            step.parent = places[node->parent];
            step.caller = step.flags ? node->caller : sum->nodes.items[step.parent].region;
        }
        places[i] = i                  ? place_of(merging, step, places[i])
                    : sum->nodes.count ? 0
                                       : profile_add_node(sum, step);
        struct node *total = &sum->nodes.items[places[i]];
        total->flags |= node->flags;
        total->calls += node->calls;
        total->stated_child_calls += node->stated_child_calls;
        total->untimed_calls += node->untimed_calls;
        total->asleep += node->asleep;
        add_amounts(node_amounts(sum, places[i]), node_amounts(profile, i), sum->metric_count);
    }
}

static void add_events(struct merging *merging, const struct profile *profile)
{
    struct profile *sum = &merging->sum;
    FOR_EACH (event, profile->events) {
        uint32_t context =
            event->context < merging->places.count ? merging->places.items[event->context] : NONE;
        uint32_t place =
            index_add(&merging->events, (uint64_t)event->region << 32 | context, sum->events.count);
        if (place == sum->events.count)
            APPEND(sum->events, (struct event){.region = event->region, .context = context});
        event_add(&sum->events.items[place], event);
    }
}

void merging_add(void *state, const struct thread *thread, const struct profile *profile)
{
    (void)thread;
    struct merging *merging = state;
    struct profile *sum = &merging->sum;
    sum->metric_count = profile->metric_count;
    add_tree(merging, profile);
    add_events(merging, profile);
    merging->roots_differ |=
        profile->nodes.count && profile->nodes.items->region != sum->nodes.items->region;
    FOR_EACH (row, profile->rows) {
        struct row *total = profile_row(sum, row->region);
        total->flags |= row->flags;
        total->calls += row->calls;
        total->child_calls += row->child_calls;
        add_amounts(row_amounts(sum, total), row_amounts(profile, row), sum->metric_count);
    }
}

struct profile merging_finish(struct merging *merging)
{
    struct profile *sum = &merging->sum;
    sum->metric_count = merging->run->metrics.count;
    sum->current = NONE;
    profile_sum_events(sum);
    if (merging->roots_differ) {
        uint32_t first = sum->nodes.items->region;
        sum->nodes.items->region =
            run_add_region(merging->run, (struct region){KIND_ROOT, "(all threads)", "", 0, 0});
        FOR_EACH (node, sum->nodes)
            node->caller = node->caller == first ? sum->nodes.items->region : node->caller;
    }
    index_free(&merging->paths);
    index_free(&merging->events);
    free(merging->places.items);
    return *sum;
}

struct profile merge_threads(struct run *run, const thread_list *threads)
{
    struct merging merging = {.run = run};
    visit_threads(run, threads, &(struct visitor){merging_add, &merging}, 1);
    return merging_finish(&merging);
}
