#include "analysis/waits/suspects.h"

#include <math.h>

/* In standard deviations. Those are taken for random samples, so regular ones vary less. */
#define CLEAR 2.5
#define CLEAR_ON_ONE_LANE 1.0
#define MARGIN 2.0

static void add_suspicion(struct suspicion *sum, struct suspicion more)
{
    sum->amount += more.amount;
    sum->variance += more.variance;
}

void add_suspects(struct suspects *suspects, const struct lanes *lanes, const struct blame *blame,
                  int64_t ready, double nanoseconds)
{
    while (suspects->by_path.count < lanes->paths.count)
        APPEND(suspects->by_path, (struct suspect){0});
    suspects->repeats = ready == suspects->last_ready ? suspects->repeats + 1 : 0;
    suspects->last_ready = ready;
    const struct share *largest = NULL;
    FOR_EACH (share, blame->shares) {
        suspects->by_path.items[share->path].timed += nanoseconds * share->part;
        largest = !largest || share->part > largest->part ? share : largest;
    }
    if (!largest)
        return;
    FOR_EACH (sample, blame->samples) {
        double amount = nanoseconds * sample->part;
        struct suspicion more = {amount,
                                 amount * amount * (amount > 0 ? 2 * suspects->repeats + 1 : 1)};
        for (uint32_t path = sample->path; lanes->paths.items[path].is_sampled;
             path = lanes->paths.items[path].parent) {
            add_suspicion(&suspects->by_path.items[path].sampled, more);
            uint32_t at = index_add(&suspects->by_lane_and_path,
                                    (uint64_t)largest->lane << 32 | path, suspects->on_lanes.count);
            if (at == suspects->on_lanes.count)
                APPEND(suspects->on_lanes, (struct suspicion){0});
            add_suspicion(&suspects->on_lanes.items[at], more);
        }
    }
}

static double beyond_noise(struct suspicion suspicion, double deviations)
{
    return suspicion.amount > deviations * sqrt(suspicion.variance) ? suspicion.amount : 0;
}

/* All lanes together say which callees are at fault, and the lane's own samples share it out. */
void find_handovers(handover_list *list, const struct suspects *suspects, const struct lanes *lanes,
                    uint32_t lane, uint32_t path, bool is_timed)
{
    const struct suspect *all = suspects->by_path.items;
    struct suspicion callees = {0};
    double on_lane = 0;
    list->count = 0;
    for (uint32_t callee = path + 1; callee < suspects->by_path.count; callee++) {
        if (lanes->paths.items[callee].parent != path ||
            !(beyond_noise(all[callee].sampled, CLEAR) > 0))
            continue;
        add_suspicion(&callees, all[callee].sampled);
        uint32_t at = index_find(&suspects->by_lane_and_path, (uint64_t)lane << 32 | callee);
        double own = at == NONE ? 0 : beyond_noise(suspects->on_lanes.items[at], CLEAR_ON_ONE_LANE);
        on_lane += APPEND(*list, (struct handover){callee, own})->part;
    }
    FOR_EACH (handover, *list) {
        double whole = is_timed ? all[path].timed : all[path].sampled.amount;
        handover->part = on_lane > 0 ? handover->part / on_lane
                                     : all[handover->path].sampled.amount / callees.amount;
        if (callees.amount + MARGIN * sqrt(callees.variance) < whole)
            handover->part *= callees.amount / whole;
    }
}

void suspects_free(struct suspects *suspects)
{
    free(suspects->by_path.items);
    free(suspects->on_lanes.items);
    index_free(&suspects->by_lane_and_path);
}
