#include "analysis/waits/origins.h"

/* Cost that is due to some of a lane's waits, for each of their nanoseconds. */
struct debt {
    uint32_t first_wait, last_wait;
    double rate, lost_rate;
};

typedef LIST_OF(struct debt) debt_list;

static struct debt collect(debt_list *debts, uint32_t wait)
{
    struct debt sum = {0};
    size_t kept = 0;
    FOR_EACH (debt, *debts) {
        if (debt->first_wait <= wait && wait <= debt->last_wait) {
            sum.rate += debt->rate;
            sum.lost_rate += debt->lost_rate;
        }
        if (debt->first_wait < wait)
            debts->items[kept++] = *debt;
    }
    debts->count = kept;
    return sum;
}

/* All who waited in one collective owe the same waits. */
static void pass_on(debt_list *debts, struct debt debt)
{
    struct debt *last = debts->count ? &debts->items[debts->count - 1] : NULL;
    if (last && last->first_wait == debt.first_wait && last->last_wait == debt.last_wait) {
        last->rate += debt.rate;
        last->lost_rate += debt.lost_rate;
    } else {
        APPEND(*debts, debt);
    }
}

static void add_segment(struct origins *origins, struct segment *segment, int64_t start,
                        uint32_t lane_before)
{
    segment->start = start;
    spill_append(&origins->critical_path, segment, sizeof *segment);
    *segment = (struct segment){0, start, lane_before};
}

/* By lane: the threads that are idle while it waits in MPI. For a first thread, all of its process.
 */
static uint32_t *count_held_up(const struct lanes *lanes)
{
    uint32_t *counts = NEW_ARRAY(uint32_t, lanes->all.count);
    for (size_t i = 0, first = 0; i < lanes->all.count; i++) {
        first = lanes->all.items[i].process == lanes->all.items[first].process ? first : i;
        counts[first] += i != first;
        counts[i]++;
    }
    return counts;
}

struct origins find_origins(const struct lanes *lanes, struct replay *replay)
{
    struct origins origins = {0};
    struct index by_lane_and_path = {0};
    debt_list *debts = NEW_ARRAY(debt_list, lanes->all.count);
    uint32_t *held_up = count_held_up(lanes);
    LIST_OF(struct share) shares = {0};
    struct segment segment = {0, replay->end, replay->last_lane};
    for (struct found_wait wait; spill_pop(&replay->waits, &wait, sizeof wait);) {
        if (wait.lane == segment.lane && wait.ready <= segment.end)
            add_segment(&origins, &segment, wait.ready, wait.late_lane);
        uint32_t number = --replay->outcomes[wait.lane].waits & ~OWN_WAIT;
        double direct = (double)wait.weight * wait.nanoseconds;
        struct debt due = collect(&debts[wait.lane], number);
        double total = direct + wait.nanoseconds * due.rate;
        double lost = direct * (wait.holds_up_team ? held_up[wait.lane] : 1) +
                      wait.nanoseconds * due.lost_rate;
        if (wait.passed_on > 0)
            pass_on(&debts[wait.late_lane],
                    (struct debt){wait.first_wait, wait.last_wait, total * wait.passed_on,
                                  lost * wait.passed_on});
        if (wait.passed_back > 0)
            pass_on(&debts[wait.lane],
                    (struct debt){wait.earlier_wait, wait.earlier_wait, total * wait.passed_back,
                                  lost * wait.passed_back});
        RESERVE(shares, wait.share_count);
        spill_pop(&replay->waits, shares.items,
                  (shares.count = wait.share_count) * sizeof *shares.items);
        FOR_EACH (share, shares) {
            uint32_t at = index_add(&by_lane_and_path, (uint64_t)share->lane << 32 | share->path,
                                    origins.all.count);
            if (at >= origins.all.count)
                APPEND(origins.all, (struct origin){share->lane, share->path, 0, 0, 0});
            origins.all.items[at].total += total * share->part;
            origins.all.items[at].direct +=
                share->lane == wait.late_lane ? direct * share->part : 0;
            origins.all.items[at].lost += lost * share->part;
        }
    }
    /* Where a gap hides a worker's first waking, the path goes on from its start on the first
     * thread. */
    while (segment.lane != NONE) {
        const struct lane *lane = &lanes->all.items[segment.lane], *first = lane;
        while (!is_first_of_process(lanes, first))
            first--;
        add_segment(&origins, &segment, lane->origin < segment.end ? lane->origin : segment.end,
                    first == lane ? NONE : (uint32_t)(first - lanes->all.items));
    }
    for (size_t i = 0; i < lanes->all.count; i++)
        free(debts[i].items);
    free(debts);
    free(held_up);
    free(shares.items);
    index_free(&by_lane_and_path);
    return origins;
}

void origins_free(struct origins *origins)
{
    free(origins->all.items);
    spill_free(&origins->critical_path);
}
