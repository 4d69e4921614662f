#include "analysis/waits/waits.h"

#include <math.h>

#include "analysis/support/progress.h"
#include "analysis/support/text.h"
#include "analysis/trace/open.h"
#include "analysis/waits/causes.h"
#include "analysis/waits/logged.h"
#include "analysis/waits/refine.h"
#include "analysis/waits/sharing.h"
#include "analysis/waits/weights.h"

enum {
    MOST_QUICK_CHUNKS = 500
};

/* Where logs have gaps, a chain may lead into one. What can be followed stands for up to twice as
 * much. */
#define MOST_EXTRAPOLATION 2.0
#define LEAST_UNKNOWN_NAMED 0.01 /* of the threads' time */

/* NULL if the logs are to be read. */
static struct trace *choose_trace(struct run *run, enum wait_source source)
{
    struct trace *trace = source == FROM_LOGS ? NULL : trace_open_unpaired(run);
    if (trace && source == FROM_QUICK_TRACE &&
        (trace->is_partial || !trace->streams.count || trace->chunk_count > MOST_QUICK_CHUNKS)) {
        trace_free(trace);
        return NULL;
    }
    return trace;
}

/* Frees the trace, which may be NULL. */
static struct lanes read_lanes(struct run *run, struct trace *trace, struct crew crew)
{
    struct lanes lanes =
        trace && trace->streams.count ? lanes_of_trace(trace, crew) : lanes_of_logs(run);
    size_t ranks = 0;
    FOR_EACH (lane, lanes.all)
        ranks += process_is_rank(lane->process) && is_first_of_process(&lanes, lane);
    lanes.is_whole &= ranks >= (size_t)run->ranks;
    if (trace) {
        lanes.notes = trace->notes;
        trace->notes = (text_list){0};
        if (!lanes.is_traced)
            APPEND(lanes.notes, copy_text("The trace holds no calls."));
    }
    trace_free(trace);
    progress_end();
    return lanes;
}

struct lanes lanes_of(struct run *run, enum wait_source source, struct crew crew)
{
    return read_lanes(run, choose_trace(run, source), crew);
}

static int by_waiting(const void *left, const void *right)
{
    const struct wait_place *a = left, *b = right;
    return COMPARE(b->waiting, a->waiting) ?: COMPARE(a->place.offset, b->place.offset);
}

/* Copies of a call that the compiler made share a line, and so become one place. */
static void list_places(struct waits *waits, const struct lanes *lanes, const struct replay *replay)
{
    struct index by_line = {0};
    FOR_EACH (sum, replay->places) {
        const struct call_place *place = &lanes->places.items[sum->place];
        const struct lane *awaited = &lanes->all.items[sum->most_awaited];
        struct region located = located_call(lanes->run, place);
        uint64_t key = hash_number(hash_number(hash_text(sum->kind, located.file), located.line),
                                   (uint64_t)place->call << 32 | place->caller);
        uint32_t at = index_add(&by_line, key, waits->places.count);
        if (at >= waits->places.count)
            APPEND(waits->places, (struct wait_place){*place, located, sum->kind, .waiting = 0});
        struct wait_place *total = &waits->places.items[at];
        total->waiting += sum->nanoseconds / 1e9;
        total->waits += sum->waits;
        total->longest = fmax(total->longest, sum->longest / 1e9);
        if (total->awaited == awaited->process && total->awaited_thread == awaited->thread_number) {
            total->for_awaited += sum->for_most_awaited / 1e9;
        } else if (!total->awaited || sum->for_most_awaited / 1e9 > total->for_awaited) {
            total->awaited = awaited->process;
            total->awaited_thread = awaited->thread_number;
            total->for_awaited = sum->for_most_awaited / 1e9;
        }
        waits->waiting += sum->nanoseconds / 1e9;
    }
    SORT(waits->places, by_waiting);
    index_free(&by_line);
}

static int by_seconds(const void *left, const void *right)
{
    const struct critical_routine *a = left, *b = right;
    return COMPARE(b->seconds, a->seconds) ?: COMPARE(a->routine, b->routine);
}

static void list_critical_path(struct waits *waits, const struct lanes *lanes,
                               const struct critical_path *critical)
{
    struct index by_routine = {0};
    for (uint32_t path = 0; path < lanes->paths.count; path++) {
        if (!(critical->by_path[path] >= 1))
            continue;
        uint32_t routine = routine_of_path(lanes, path);
        uint32_t at = index_add(&by_routine, routine, waits->critical_path.count);
        if (at >= waits->critical_path.count)
            APPEND(waits->critical_path, (struct critical_routine){routine, 0});
        waits->critical_path.items[at].seconds += critical->by_path[path] / 1e9;
    }
    SORT(waits->critical_path, by_seconds);
    index_free(&by_routine);
    FOR_EACH (segment, critical->drawn)
        if (lanes->is_traced)
            APPEND(waits->stretches,
                   (struct critical_stretch){segment->start, segment->end,
                                             lanes->all.items[segment->lane].stream});
}

static void explain_rest(struct waits *waits, const struct lanes *lanes, struct origins *origins)
{
    double explained = 0;
    FOR_EACH (origin, origins->all)
        explained += origin->total / 1e9;
    double factor = lanes->period > 0 && explained > 0
                        ? fmin(MOST_EXTRAPOLATION, waits->waiting / explained)
                        : 1;
    FOR_EACH (origin, origins->all) {
        origin->total *= factor;
        origin->lost *= factor;
    }
    waits->unexplained = fmax(0, waits->waiting - factor * explained);
}

static void note_what_is_unknown(struct waits *waits, const struct lanes *lanes,
                                 const struct replay *replay, bool rests_on_samples)
{
    if (replay->has_overflowed)
        APPEND(waits->notes, copy_text("A million messages or collectives lack their other end, so "
                                       "later ones are not followed."));
    if (replay->unknown / 1e9 > LEAST_UNKNOWN_NAMED * waits->thread_time)
        APPEND(waits->notes, format_text("%s in calls whose partners were not recorded is left "
                                         "out, since it may have been waiting or transfer.",
                                         as_duration(replay->unknown / 1e9).text));
    if (lanes->is_traced && rests_on_samples)
        APPEND(waits->notes, copy_text("Samples tell apart the routines that were not timed, so "
                                       "their figures are estimates."));
    if (lanes->is_traced && !lanes->is_whole)
        APPEND(waits->notes, copy_text("The figures cover only what the trace holds. prof waits "
                                       "--estimate covers the whole run."));
}

static void analyse(struct waits *waits, struct lanes *lanes)
{
    add_sampled_paths(lanes);
    struct change ideal = change_of(lanes);
    make_network_ideal(&ideal);
    double unknown = 0;
    if (lanes->period > 0) {
        struct replay trial = {&ideal, .counts_samples = true};
        replay_lanes(lanes, &trial);
        unknown = calibrate(lanes);
        replay_free(&trial);
    }
    struct replay replay = {&ideal, .finds_waits = true};
    replay_lanes(lanes, &replay);
    replay.unknown = lanes->period > 0 ? unknown : replay.unknown;
    waits->run_time = (double)(replay.end - replay.start) / 1e9;
    waits->ideal_time = lanes->is_whole ? (double)(replay.predicted_end - replay.start) / 1e9 : NAN;
    FOR_EACH (lane, lanes->all) {
        waits->thread_time +=
            (double)(replay.outcomes[lane - lanes->all.items].end - lane->origin) / 1e9;
        waits->has_threads |= lane->thread_number > 0;
    }
    struct origins origins = find_origins(lanes, &replay);
    struct critical_path critical = follow_critical_path(lanes, &replay, &origins);
    list_places(waits, lanes, &replay);
    explain_rest(waits, lanes, &origins);
    size_t timed_origins = origins.all.count;
    refine_by_samples(lanes, &replay.suspects, &origins, &critical);
    list_critical_path(waits, lanes, &critical);
    list_causes(waits, lanes, &origins);
    note_what_is_unknown(waits, lanes, &replay, origins.all.count > timed_origins);
    critical_path_free(&critical);
    origins_free(&origins);
    replay_free(&replay);
    change_free(&ideal);
}

static void hand_to_run(struct waits *waits, struct run *run)
{
    FOR_EACH (note, waits->notes)
        run_own(run, *note);
    void *lists[] = {waits,
                     waits->routines.items,
                     waits->of_processes.items,
                     waits->of_paths.items,
                     waits->places.items,
                     waits->critical_path.items,
                     waits->stretches.items,
                     waits->notes.items};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        run_own(run, lists[i]);
}

const struct waits *waits_of(struct run *run, enum wait_source source, struct crew crew)
{
    static const char keys[FROM_QUICK_TRACE + 1];
    const struct waits *known = run_attachment(run, &keys[source]);
    if (known)
        return known;
    struct trace *trace = choose_trace(run, source);
    const char *key = &keys[trace ? FROM_TRACE : FROM_LOGS];
    if ((known = run_attachment(run, key))) {
        trace_free(trace);
    } else {
        struct lanes lanes = read_lanes(run, trace, crew);
        struct waits *waits = NEW_ARRAY(struct waits, 1);
        *waits = (struct waits){lanes.all.count > 0, lanes.is_traced, .ideal_time = NAN,
                                .notes = lanes.notes};
        lanes.notes = (text_list){0};
        if (waits->is_measured)
            analyse(waits, &lanes);
        lanes_free(&lanes);
        hand_to_run(waits, run);
        run_attach(run, key, known = waits);
    }
    run_attach(run, &keys[source], known);
    return known;
}
