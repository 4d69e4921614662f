#include "analysis/waits/refine.h"

#include <math.h>

#include "analysis/waits/sampled.h"

/* Of all the waiting; a thread that causes less is not looked at again. */
#define LEAST_BLAME 0.002
/* A lead is known only as well as the samples give it. */
#define LEAD_MARGIN 1.25
#define LEAST_DEVIATIONS 1.5

struct path_sum {
    uint32_t timed;         /* the path whose time it is a part of; itself, if it is timed */
    double seconds;         /* over the lanes */
    double critical, whole; /* weighted by the lanes' parts in the critical path; the second with
                               all that is shared out of it */
    double lanes;           /* that have it */
    uint32_t last_lane;
};

struct refining {
    struct lanes *lanes;
    struct lane_profile loaded;
    double sample_seconds; /* of that lane */
    LIST_OF(struct path_sum) sums;
};

static void load_lane(struct refining *refining, const struct lane *lane)
{
    load_lane_profile(&refining->loaded, refining->lanes, lane);
    refining->sample_seconds = lane->sample_seconds;
    while (refining->sums.count < refining->lanes->paths.count)
        APPEND(refining->sums,
               (struct path_sum){(uint32_t)refining->sums.count, .last_lane = NONE});
    for (size_t node = 0; node < refining->loaded.paths.count; node++) {
        uint32_t path = refining->loaded.paths.items[node],
                 timed = refining->loaded.timed.items[node];
        if (timed != path)
            refining->sums.items[path].timed = timed;
    }
}

static void add_lane(struct refining *refining, uint32_t lane, double critical)
{
    load_lane(refining, &refining->lanes->all.items[lane]);
    for (size_t node = 0; node < refining->loaded.paths.count; node++) {
        struct path_sum *sum = &refining->sums.items[refining->loaded.paths.items[node]];
        struct path_sum *timed = &refining->sums.items[sum->timed];
        double seconds = node_amounts(&refining->loaded.profile, node)->exclusive;
        sum->seconds += seconds;
        sum->critical += seconds * critical;
        timed->whole += seconds * critical;
        timed->lanes += timed->last_lane != lane;
        timed->last_lane = lane;
    }
}

/* How much longer than the mean the loaded lane spent at a node that lies within a timed path. */
static double lead_at(const struct refining *refining, size_t node, uint32_t timed)
{
    const struct path_sum *sum = &refining->sums.items[refining->loaded.paths.items[node]];
    if (sum->timed != timed)
        return 0;
    double own = node_amounts(&refining->loaded.profile, node)->exclusive,
           lanes = refining->sums.items[timed].lanes;
    double mean = lanes > 1 ? sum->seconds / lanes : 0;
    double noise = sqrt(mean * refining->sample_seconds * (1 - 1 / lanes));
    return own - mean > LEAST_DEVIATIONS * noise ? own - mean : 0;
}

static void move_blame(struct origins *origins, size_t at, struct origin whole, uint32_t path,
                       double part)
{
    struct origin moved = {whole.lane, path, part * whole.total, part * whole.direct,
                           part * whole.lost};
    origins->all.items[at].total -= moved.total;
    origins->all.items[at].direct -= moved.direct;
    origins->all.items[at].lost -= moved.lost;
    APPEND(origins->all, moved);
}

/* What it hands down is appended, and so is handed further down in its turn. */
static void blame_suspects(const struct lanes *lanes, const struct suspects *suspects,
                           struct origins *origins, double least)
{
    handover_list handovers = {0};
    for (size_t at = 0, timed = origins->all.count; at < origins->all.count; at++) {
        const struct origin whole = origins->all.items[at];
        if (at < timed && whole.total <= least)
            continue;
        find_handovers(&handovers, suspects, lanes, whole.lane, whole.path, at < timed);
        FOR_EACH (handover, handovers)
            if (handover->part > 0)
                move_blame(origins, at, whole, handover->path, handover->part);
    }
    free(handovers.items);
}

/* The calls may carry too few samples. The profile has them all, and shows a lane that is slow in a
   routine throughout. What neither explains stays where it is. */
static void refine_origin(const struct refining *refining, struct origins *origins, size_t at)
{
    const struct origin whole = origins->all.items[at];
    double lead = 0;
    for (size_t node = 0; node < refining->loaded.paths.count; node++)
        lead += lead_at(refining, node, whole.path);
    double explained =
        fmin(1, LEAD_MARGIN * 1e9 * lead * (double)refining->lanes->all.count / whole.total);
    for (size_t node = 0; lead > 0 && node < refining->loaded.paths.count; node++) {
        double part = explained * lead_at(refining, node, whole.path) / lead;
        if (part > 0 && refining->loaded.paths.items[node] != whole.path)
            move_blame(origins, at, whole, refining->loaded.paths.items[node], part);
    }
}

/* The path runs through whichever lane is late, so it holds more of a delay that moves than any
   lane's profile shows. */
static void add_moving_delays(const struct lanes *lanes, const struct origins *origins,
                              struct critical_path *critical)
{
    double count = (double)lanes->all.count, whole = 1;
    for (size_t lane = 0; lane < lanes->all.count; lane++)
        whole += critical->by_lane[lane];
    FOR_EACH (origin, origins->all) {
        uint32_t timed = origin->path;
        while (lanes->paths.items[timed].is_sampled)
            timed = lanes->paths.items[timed].parent;
        double elsewhere = fmin(1, (1 - critical->by_lane[origin->lane] / whole) / (1 - 1 / count));
        double moved = fmin(critical->by_path[timed], elsewhere * origin->lost / count);
        critical->by_path[timed] -= moved;
        critical->by_path[origin->path] += moved;
    }
}

static void refine_critical_path(const struct refining *refining, struct critical_path *critical,
                                 size_t timed_paths)
{
    double *by_path = NEW_ARRAY(double, refining->lanes->paths.count);
    memcpy(by_path, critical->by_path, timed_paths * sizeof *by_path);
    for (size_t path = 0; path < refining->sums.count; path++) {
        const struct path_sum *sum = &refining->sums.items[path];
        if (sum->timed == path || sum->timed >= timed_paths || !(sum->critical > 0))
            continue;
        double moved =
            critical->by_path[sum->timed] * sum->critical / refining->sums.items[sum->timed].whole;
        by_path[sum->timed] -= moved;
        by_path[path] += moved;
    }
    free(critical->by_path);
    critical->by_path = by_path;
}

void refine_by_samples(struct lanes *lanes, const struct suspects *suspects,
                       struct origins *origins, struct critical_path *critical)
{
    struct refining refining = {.lanes = lanes};
    size_t timed_paths = lanes->paths.count, count = origins->all.count;
    for (uint32_t lane = 0; lane < lanes->all.count; lane++)
        add_lane(&refining, lane, critical->by_lane[lane]);
    double total = 0;
    FOR_EACH (origin, origins->all)
        total += origin->total;
    blame_suspects(lanes, suspects, origins, LEAST_BLAME * total / (double)lanes->all.count);
    add_moving_delays(lanes, origins, critical);
    for (size_t at = 0; at < count; at++) {
        const struct origin *origin = &origins->all.items[at];
        if (origin->total > LEAST_BLAME * total && origin->path < refining.sums.count) {
            load_lane(&refining, &lanes->all.items[origin->lane]);
            refine_origin(&refining, origins, at);
        }
    }
    refine_critical_path(&refining, critical, timed_paths);
    lane_profile_free(&refining.loaded);
    free(refining.sums.items);
}
