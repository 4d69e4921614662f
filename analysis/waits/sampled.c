#include "analysis/waits/sampled.h"

#include <math.h>

bool is_shared_out(const struct run *run, const struct node *node)
{
    return node->parent != NONE &&
           (node->flags & NODE_UNTIMED || run->regions.items[node->region].kind == KIND_SAMPLE ||
            (!node->calls && node->flags & NODE_ESTIMATED));
}

void load_lane_profile(struct lane_profile *loaded, struct lanes *lanes, const struct lane *lane)
{
    struct run *run = lanes->run;
    loaded->paths.count = loaded->timed.count = 0;
    for (size_t i = 0; i < lane->process->thread_count; i++) {
        const struct thread *thread = &run->threads.items[lane->process->first_thread + i];
        if (thread->number != lane->thread_number)
            continue;
        profile_load(&loaded->profile, run, thread);
        FOR_EACH (node, loaded->profile.nodes) {
            uint32_t path =
                lanes_path(lanes, node->parent == NONE ? NONE : loaded->paths.items[node->parent],
                           node->region);
            APPEND(loaded->timed,
                   is_shared_out(run, node) ? loaded->timed.items[node->parent] : path);
            APPEND(loaded->paths, path);
        }
        return;
    }
}

void lane_profile_free(struct lane_profile *loaded)
{
    profile_free(&loaded->profile);
    free(loaded->paths.items);
    free(loaded->timed.items);
}

void add_sampled_paths(struct lanes *lanes)
{
    struct lane_profile loaded = {0};
    FOR_EACH (lane, lanes->all)
        load_lane_profile(&loaded, lanes, lane);
    lane_profile_free(&loaded);
}

static double *times_by_path(const struct lanes *lanes, const struct lane *lane)
{
    double *times = NEW_ARRAY(double, lanes->paths.count);
    struct call_reader reader = {.lanes = lanes, lane};
    while (read_call(&reader))
        FOR_EACH (work, reader.call.work)
            times[work->path] += work->nanoseconds;
    call_reader_free(&reader);
    return times;
}

/* A routine that stopped reading the clock has its first calls in the lane under its own path. */
static hidden_list hidden_in(const struct lanes *lanes, const struct lane *lane,
                             const struct lane_profile *loaded, const bool *is_within)
{
    hidden_list list = {0};
    double *times = NULL;
    for (size_t node = 0; node < loaded->paths.count; node++) {
        uint32_t path = loaded->paths.items[node], timed = loaded->timed.items[node];
        if (!is_within[path] || is_within[timed])
            continue;
        times = times ?: times_by_path(lanes, lane);
        double unseen = 1e9 * node_amounts(&loaded->profile, node)->exclusive - times[path];
        if (!(unseen > 0 && times[timed] > 0))
            continue;
        size_t at = 0;
        while (at < list.count && list.items[at].path != timed)
            at++;
        if (at == list.count)
            APPEND(list, (struct hidden){timed, 0});
        list.items[at].part = fmin(1, list.items[at].part + unseen / times[timed]);
    }
    free(times);
    return list;
}

hidden_list *find_hidden_work(struct lanes *lanes, const bool *is_within)
{
    hidden_list *lists = NEW_ARRAY(hidden_list, lanes->all.count);
    struct lane_profile loaded = {0};
    FOR_EACH (lane, lanes->all) {
        load_lane_profile(&loaded, lanes, lane);
        lists[lane - lanes->all.items] = hidden_in(lanes, lane, &loaded, is_within);
    }
    lane_profile_free(&loaded);
    return lists;
}
