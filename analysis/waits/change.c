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
            sum += work->path == hidden->path
                       ? hidden->part * work->nanoseconds * change->factors[work->path]
                       : 0;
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

/* Reads on to the next call that follows some of the routine's work, and returns that work. At the
   end it frees the reader, and returns 0. */
static double next_turn(const struct change *change, const struct balancing *balancing,
                        struct call_reader *reader)
{
    size_t lane = (size_t)(reader->lane - change->lanes->all.items);
    while (read_call(reader)) {
        double nanoseconds = balancing->had_none[lane]
                                 ? balancing->means[place_after(&reader->call)]
                                 : work_within(change, &balancing->routine, lane, &reader->call);
        if (nanoseconds > 0)
            return nanoseconds;
    }
    call_reader_free(reader);
    return 0;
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

/* Each turn gets the mean of the turns that lead to the same call, on any lane. That evens out a
   load that moves from rank to rank, which scaling each lane's total would not. */
bool make_balanced(struct change *change, const char *name)
{
    const struct lanes *lanes = change->lanes;
    struct selection routine;
    if (!select_routine(change, name, &routine))
        return false;
    size_t places = lanes->places.count + 1, count = lanes->all.count;
    struct balancing *balancing = APPEND(
        change->balancings, (struct balancing){routine, NEW_ARRAY(double, places),
                                               NEW_ARRAY(double, count), NEW_ARRAY(bool, count)});
    double *turns = NEW_ARRAY(double, places), total = 0;
    for (size_t lane = 0; lane < count; lane++) {
        struct call_reader reader = {.lanes = lanes, &lanes->all.items[lane]};
        for (double nanoseconds; (nanoseconds = next_turn(change, balancing, &reader)) > 0;) {
            balancing->means[place_after(&reader.call)] += nanoseconds;
            turns[place_after(&reader.call)]++;
            balancing->of_lanes[lane] += nanoseconds;
            total += nanoseconds;
        }
    }
    for (size_t place = 0; place < places; place++)
        balancing->means[place] /= fmax(1, turns[place]);
    double share = total / fmax(1, count_sharers(lanes, balancing->of_lanes));
    for (size_t lane = 0; lane < count; lane++) {
        struct call_reader reader = {.lanes = lanes, &lanes->all.items[lane]};
        double own = 0;
        balancing->had_none[lane] = !(balancing->of_lanes[lane] > 0) &&
                                    is_first_of_process(lanes, reader.lane) &&
                                    lanes->run->ranks > 1;
        while (next_turn(change, balancing, &reader) > 0)
            own += balancing->means[place_after(&reader.call)];
        balancing->of_lanes[lane] = own > 0 ? share / own : 0;
    }
    free(turns);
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
        double own = work_within(change, &balancing->routine, lane, call);
        if (own > 0 || balancing->had_none[lane])
            saved += own - balancing->means[place_after(call)] * balancing->of_lanes[lane];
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
        free(balancing->had_none);
    }
    free(change->speedups.items);
    free(change->balancings.items);
    free(change->factors);
}
