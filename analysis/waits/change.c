#include "analysis/waits/change.h"

#include <math.h>

#include "analysis/analyses/naming.h"
#include "instrumentor/support/strings.h"

struct change change_of(const struct lanes *lanes)
{
    struct change change = {lanes, NEW_ARRAY(double, lanes->paths.count), .changes_work = false};
    for (size_t path = 0; path < lanes->paths.count; path++)
        change.factors[path] = 1;
    return change;
}

/* NULL if no path has the name. */
static bool *paths_within(const struct lanes *lanes, const char *name)
{
    bool *is_within = NEW_ARRAY(bool, lanes->paths.count), has_any = false;
    for (size_t i = 0; i < lanes->paths.count; i++) {
        const struct call_path *path = &lanes->paths.items[i];
        is_within[i] = region_is_named(&lanes->run->regions.items[path->region], name) ||
                       (path->parent != NONE && is_within[path->parent] && path->role == ROLE_WORK);
        has_any |= is_within[i] && !path->is_untimed;
    }
    if (has_any)
        return is_within;
    free(is_within);
    return NULL;
}

static double work_within(const bool *is_within, const double *factors,
                          const struct lane_call *call)
{
    double sum = 0;
    FOR_EACH (work, call->work)
        sum += is_within[work->path] ? work->nanoseconds * factors[work->path] : 0;
    return sum;
}

bool make_faster(struct change *change, const char *name, double factor)
{
    bool *is_within = paths_within(change->lanes, name);
    for (size_t path = 0; is_within && path < change->lanes->paths.count; path++)
        change->factors[path] /= is_within[path] ? factor : 1;
    bool is_found = is_within;
    change->changes_work = true;
    free(is_within);
    return is_found;
}

static size_t place_after(const struct lane_call *call)
{
    return call->site ? call->site->place + 1 : 0;
}

/* Reads on to the next call that follows some of the routine's work, and returns that work. At the
   end it frees the reader, and returns 0. */
static double next_turn(const struct change *change, const bool *is_within,
                        struct call_reader *reader)
{
    while (read_call(reader)) {
        double nanoseconds = work_within(is_within, change->factors, &reader->call);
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
        if (lane == lanes->all.items || lane[-1].process != lane->process) {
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
    bool *is_within = paths_within(lanes, name);
    if (!is_within)
        return false;
    size_t places = lanes->places.count + 1;
    struct balancing *balancing =
        APPEND(change->balancings, (struct balancing){is_within, NEW_ARRAY(double, places),
                                                      NEW_ARRAY(double, lanes->all.count)});
    double *turns = NEW_ARRAY(double, places), total = 0;
    FOR_EACH (lane, lanes->all) {
        struct call_reader reader = {.lanes = lanes, lane};
        for (double nanoseconds; (nanoseconds = next_turn(change, is_within, &reader)) > 0;) {
            balancing->means[place_after(&reader.call)] += nanoseconds;
            turns[place_after(&reader.call)]++;
            balancing->of_lanes[lane - lanes->all.items] += nanoseconds;
            total += nanoseconds;
        }
    }
    for (size_t place = 0; place < places; place++)
        balancing->means[place] /= fmax(1, turns[place]);
    double share = total / fmax(1, count_sharers(lanes, balancing->of_lanes));
    FOR_EACH (lane, lanes->all) {
        double own = 0;
        for (struct call_reader reader = {.lanes = lanes, lane};
             next_turn(change, is_within, &reader) > 0;)
            own += balancing->means[place_after(&reader.call)];
        balancing->of_lanes[lane - lanes->all.items] = own > 0 ? share / own : 0;
    }
    free(turns);
    change->changes_work = true;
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
    change->changes_work = true;
}

int64_t find_saved_work(const struct change *change, uint32_t lane, const struct lane_call *call)
{
    double saved = 0;
    FOR_EACH (work, call->work)
        saved += work->nanoseconds * (1 - change->factors[work->path]);
    FOR_EACH (balancing, change->balancings) {
        double own = work_within(balancing->is_within, change->factors, call);
        if (own > 0)
            saved += own - balancing->means[place_after(call)] * balancing->of_lanes[lane];
    }
    return (int64_t)(saved < -0x1p48 ? -0x1p48 : saved > 0x1p56 ? 0x1p56 : saved);
}

void change_free(struct change *change)
{
    FOR_EACH (balancing, change->balancings) {
        free(balancing->is_within);
        free(balancing->means);
        free(balancing->of_lanes);
    }
    free(change->balancings.items);
    free(change->factors);
}
