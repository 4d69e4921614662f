#include "analysis/waits/change.h"

#include <math.h>

#include "analysis/analyses/naming.h"
#include "instrumentor/support/strings.h"

struct change change_of(struct lanes *lanes)
{
    struct change change = {.lanes = lanes, NEW_ARRAY(double, lanes->paths.count)};
    for (size_t path = 0; path < lanes->paths.count; path++)
        change.factors[path] = 1;
    return change;
}

static void selection_free(const struct lanes *lanes, struct selection *selection)
{
    for (size_t lane = 0; selection->hidden && lane < lanes->all.count; lane++)
        free(selection->hidden[lane].items);
    free(selection->hidden);
    free(selection->is_within);
}

static bool select_routine(struct change *change, const char *name, struct selection *selection)
{
    struct lanes *lanes = change->lanes;
    bool *is_within = NEW_ARRAY(bool, lanes->paths.count), has_any = false;
    for (size_t i = 0; i < lanes->paths.count; i++) {
        const struct call_path *path = &lanes->paths.items[i];
        has_any |= is_within[i] =
            region_is_named(&lanes->run->regions.items[path->region], name) ||
            (path->parent != NONE && is_within[path->parent] && path->role == ROLE_WORK);
    }
    *selection = (struct selection){is_within, has_any ? find_hidden_work(lanes, is_within) : NULL};
    for (size_t lane = 0; has_any && lane < lanes->all.count; lane++)
        change->rests_on_samples |= selection->hidden[lane].count > 0;
    if (!has_any)
        selection_free(lanes, selection);
    return has_any;
}

static double hidden_work(const struct change *change, const struct selection *selection,
                          size_t lane, const struct lane_call *call)
{
    double sum = 0;
    FOR_EACH (hidden, selection->hidden[lane])
        FOR_EACH (work, call->work)
            if (work->path == hidden->path && (!hidden->site || hidden->site == call->site))
                sum += change->factors[work->path] *
                       fmax(0, fmin(work->nanoseconds,
                                    hidden->base + hidden->part * work->nanoseconds));
    return sum;
}

static double work_within(const struct change *change, const struct selection *selection,
                          size_t lane, const struct lane_call *call)
{
    double sum = hidden_work(change, selection, lane, call);
    FOR_EACH (work, call->work)
        sum +=
            selection->is_within[work->path] ? work->nanoseconds * change->factors[work->path] : 0;
    return sum;
}

bool make_faster(struct change *change, const char *name, double factor)
{
    struct speedup speedup = {.factor = factor};
    if (!select_routine(change, name, &speedup.routine))
        return false;
    for (size_t path = 0; path < change->lanes->paths.count; path++)
        change->factors[path] /= speedup.routine.is_within[path] ? factor : 1;
    APPEND(change->speedups, speedup);
    return true;
}

static size_t place_after(const struct lane_call *call)
{
    return call->site ? call->site->place + 1 : 0;
}

static uint64_t turn_key(size_t lane, size_t place)
{
    return (uint64_t)lane << 32 | place;
}

/* Counts the lane's calls at each place, and adds the routine's work before them to the means.
   Returns the sum of that work. */
static double find_turns(const struct change *change, struct balancing *balancing, size_t lane)
{
    struct call_reader reader = {.lanes = change->lanes, &change->lanes->all.items[lane]};
    double total = 0;
    while (read_call(&reader)) {
        double nanoseconds = work_within(change, &balancing->routine, lane, &reader.call);
        size_t place = place_after(&reader.call);
        uint32_t at =
            index_add(&balancing->turn_index, turn_key(lane, place), balancing->turns.count);
        if (at == balancing->turns.count)
            APPEND(balancing->turns, (struct turn){(uint32_t)lane, (uint32_t)place, .calls = 0});
        balancing->turns.items[at].calls++;
        balancing->turns.items[at].with_work += nanoseconds > 0;
        balancing->means[place] += nanoseconds;
        total += nanoseconds;
    }
    call_reader_free(&reader);
    return total;
}

/* The lane with the fewest calls after the routine's work tells how many steps there are. A lane
   that has the work less often has skipped steps, and gets its part before all those calls. */
static void fill_skipped_steps(const struct lanes *lanes, struct balancing *balancing)
{
    size_t count = lanes->all.count;
    double *calls = NEW_ARRAY(double, count), *with_work = NEW_ARRAY(double, count);
    double steps = INFINITY;
    FOR_EACH (turn, balancing->turns) {
        calls[turn->lane] += turn->with_work > 0 ? turn->calls : 0;
        with_work[turn->lane] += turn->with_work;
    }
    for (size_t lane = 0; lane < count; lane++)
        steps = calls[lane] > 0 ? fmin(steps, calls[lane]) : steps;
    FOR_EACH (turn, balancing->turns)
        turn->is_filled = turn->with_work > 0 && with_work[turn->lane] < steps;
    free(calls);
    free(with_work);
}

static double parts_of(const struct turn *turn)
{
    return turn->is_filled ? turn->calls : turn->with_work;
}

/* All ranks get a part, even those that had none, and in each as many threads as any rank used. */
static double count_sharers(const struct lanes *lanes, const double *totals)
{
    double processes = 0, threads = 0, most_threads = 0;
    FOR_EACH (lane, lanes->all) {
        if (is_first_of_process(lanes, lane)) {
            processes++;
            threads = 0;
        }
        threads += totals[lane - lanes->all.items] > 0;
        most_threads = fmax(most_threads, threads);
    }
    return processes * most_threads;
}

/* Each turn gets the mean of the turns that lead to the same call, on any lane. That
   evens out a load that moves from rank to rank, which scaling each lane's total would not. */
bool make_balanced(struct change *change, const char *name)
{
    const struct lanes *lanes = change->lanes;
    struct selection routine;
    if (!select_routine(change, name, &routine))
        return false;
    size_t places = lanes->places.count + 1, count = lanes->all.count;
    struct balancing *balancing =
        APPEND(change->balancings, (struct balancing){routine, NEW_ARRAY(double, places),
                                                      .of_lanes = NEW_ARRAY(double, count)});
    double *calls = NEW_ARRAY(double, places), *totals = NEW_ARRAY(double, count), total = 0;
    for (size_t lane = 0; lane < count; lane++)
        total += totals[lane] = find_turns(change, balancing, lane);
    fill_skipped_steps(lanes, balancing);
    FOR_EACH (turn, balancing->turns)
        calls[turn->place] += parts_of(turn);
    for (size_t place = 0; place < places; place++)
        balancing->means[place] /= fmax(1, calls[place]);
    FOR_EACH (turn, balancing->turns) {
        /* A rank that had none gets its part wherever the others had theirs. */
        turn->is_filled |= !(totals[turn->lane] > 0) && lanes->run->ranks > 1 &&
                           is_first_of_process(lanes, &lanes->all.items[turn->lane]);
        balancing->of_lanes[turn->lane] += parts_of(turn) * balancing->means[turn->place];
    }
    double share = total / fmax(1, count_sharers(lanes, totals));
    for (double *own = balancing->of_lanes; own < balancing->of_lanes + count; own++)
        *own = *own > 0 ? share / *own : 0;
    free(calls);
    free(totals);
    return true;
}

void make_network_ideal(struct change *change)
{
    const struct lanes *lanes = change->lanes;
    for (uint32_t path = 0; path < lanes->paths.count; path++)
        if ((role_of(lanes, path) == ROLE_MPI || role_of(lanes, path) == ROLE_POLL) &&
            !starts_with(lanes->run->regions.items[lanes->paths.items[path].region].name,
                         "MPI_File_"))
            change->factors[path] = 0;
}

int64_t saved_work(const struct change *change, uint32_t lane, const struct lane_call *call)
{
    double saved = 0;
    FOR_EACH (work, call->work)
        saved += work->nanoseconds * (1 - change->factors[work->path]);
    FOR_EACH (speedup, change->speedups)
        saved += hidden_work(change, &speedup->routine, lane, call) * (1 - 1 / speedup->factor);
    FOR_EACH (balancing, change->balancings) {
        size_t place = place_after(call);
        uint32_t at = index_find(&balancing->turn_index, turn_key(lane, place));
        double own = work_within(change, &balancing->routine, lane, call);
        if (own > 0 || (at != NONE && balancing->turns.items[at].is_filled))
            saved += own - balancing->means[place] * balancing->of_lanes[lane];
    }
    return (int64_t)(saved < -0x1p52 ? -0x1p52 : saved > 0x1p52 ? 0x1p52 : saved);
}

void change_free(struct change *change)
{
    FOR_EACH (speedup, change->speedups)
        selection_free(change->lanes, &speedup->routine);
    FOR_EACH (balancing, change->balancings) {
        selection_free(change->lanes, &balancing->routine);
        free(balancing->means);
        free(balancing->of_lanes);
        free(balancing->turns.items);
        index_free(&balancing->turn_index);
    }
    free(change->speedups.items);
    free(change->balancings.items);
    free(change->factors);
}
