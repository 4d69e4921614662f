#include "analysis/steps/steps.h"

#include <math.h>

#include "analysis/analyses/statistics.h"

enum {
    LEAST_FOR_DRIFT = 12, /* steps */
    NEARBY_BINS = 3,
    NEARBY_STEPS = 8,
};

struct candidate {
    const struct thread *thread;
    struct recorded_step step;
};

struct gathering {
    struct run *run;
    struct recorded_steps recorded;
    struct thread_paths paths;
    LIST_OF(struct candidate) candidates;
    struct index candidate_by_number;
    double growth; /* of a step's work, on the thread chosen for the drift */
};

/* Ranks may begin a step with different calls. In a snapshot, some are a few steps ahead. */
static uint64_t loop_key(const struct recorded_steps *recorded, const struct thread *thread)
{
    bool has_ended = has_run_its_course(thread->process->state);
    return hash_number(hash_number(1, recorded->owner),
                       has_ended ? recorded->count : recorded->bin_width);
}

static uint64_t longest_loop(struct recorded_steps *recorded, const thread_list *threads)
{
    struct index by_key = {0};
    double *seconds = NEW_ARRAY(double, threads->count);
    uint64_t longest = 0;
    double most = 0;
    FOR_EACH (thread, *threads) {
        if (!recorded_steps_load(recorded, *thread))
            continue;
        uint64_t key = loop_key(recorded, *thread);
        double *sum = &seconds[index_add(&by_key, key, by_key.count)];
        FOR_EACH (bin, recorded->bins)
            *sum += bin->seconds;
        longest = *sum > most ? key : longest;
        most = fmax(most, *sum);
    }
    index_free(&by_key);
    free(seconds);
    return longest;
}

static void add_bins(struct steps *steps, const struct recorded_steps *recorded)
{
    for (size_t i = 0; i < recorded->bins.count; i++) {
        if (i == steps->trend.count)
            APPEND(steps->trend, (struct step_span){i * recorded->bin_width + 1,
                                                    (i + 1) * recorded->bin_width, .usual = NAN});
        add_step_bin(&steps->trend.items[i].bin, &recorded->bins.items[i]);
    }
}

static double work_in(const struct recorded_step *step)
{
    return step->seconds - fmin(step->seconds, step->stretch.waiting);
}

static void add_candidates(struct gathering *gathering, const struct thread *thread)
{
    FOR_EACH (step, gathering->recorded.slowest) {
        size_t count = gathering->candidates.count;
        uint32_t at =
            index_add(&gathering->candidate_by_number, hash_number(1, step->number), count);
        struct candidate *kept = at == count ? APPEND(gathering->candidates, (struct candidate){0})
                                             : &gathering->candidates.items[at];
        bool is_known = step->stretch.count, was_known = kept->step.stretch.count;
        if (!kept->thread ||
            (is_known != was_known ? is_known : work_in(step) > work_in(&kept->step)))
            *kept = (struct candidate){thread, *step};
    }
}

struct step_range {
    uint64_t first, last;
};

/* The first period also stands for the steps before it, and the last for those after it. */
static bool covers_any(const struct recorded_steps *recorded, const struct stretch *period,
                       struct step_range range)
{
    const struct stretch *periods = recorded->periods.items;
    return (period == periods || period->first <= range.last) &&
           (period == periods + recorded->periods.count - 1 ||
            period->first + period->count > range.first);
}

static struct step_range early_steps(const struct recorded_steps *recorded)
{
    return (struct step_range){1, recorded->count / 8};
}

static struct step_range late_steps(const struct recorded_steps *recorded)
{
    return (struct step_range){recorded->count - recorded->count / 4, recorded->count};
}

static double work_for_each(const struct recorded_steps *recorded, struct step_range range)
{
    double work = 0, count = 0;
    FOR_EACH (period, recorded->periods) {
        if (covers_any(recorded, period, range)) {
            work += period->seconds - period->waiting;
            count += (double)period->count;
        }
    }
    return work / count;
}

/* The median over some of the trend's spans; NAN if they have only spikes. */
static double usual_between(const struct steps *steps, size_t first, size_t end)
{
    double values[STEP_BINS];
    size_t count = 0;
    for (size_t i = first; i < end && i < steps->trend.count; i++) {
        const struct step_bin *bin = &steps->trend.items[i].bin;
        if (bin->count > bin->spikes)
            values[count++] = ordinary_step(bin);
    }
    return count ? median(values, count) : NAN;
}

static void finish_trend(struct steps *steps)
{
    size_t count = steps->trend.count;
    steps->usual = usual_between(steps, 0, count);
    for (size_t i = 0; i < count; i++) {
        struct step_span *span = &steps->trend.items[i];
        double nearby =
            usual_between(steps, i > NEARBY_BINS ? i - NEARBY_BINS : 0, i + NEARBY_BINS + 1);
        span->usual = isnan(nearby) ? steps->usual : nearby;
        span->last = span->last < steps->count ? span->last : steps->count;
    }
    double processes = (double)steps->process_count;
    FOR_EACH (span, steps->trend) {
        struct step_bin *bin = &span->bin;
        *bin = (struct step_bin){bin->count / processes, bin->spikes / processes,
                                 bin->seconds / processes, bin->spike_seconds / processes,
                                 bin->longest};
        steps->measured += bin->count;
        steps->seconds += bin->seconds;
        steps->spikes += bin->spikes;
        steps->spike_excess += fmax(0, bin->spike_seconds - bin->spikes * span->usual);
    }
    bool has_quarters = steps->measured >= LEAST_FOR_DRIFT && count >= 4;
    steps->early = has_quarters ? usual_between(steps, 0, count / 4) : NAN;
    steps->late = has_quarters ? usual_between(steps, count - count / 4, count) : NAN;
    double second = has_quarters ? usual_between(steps, count / 4, count / 2) : NAN;
    double third = has_quarters ? usual_between(steps, count / 2, count - count / 4) : NAN;
    steps->least_growth = fmin(second / steps->early, fmin(third / second, steps->late / third));
}

static double usual_at(const struct steps *steps, uint64_t number)
{
    FOR_EACH (span, steps->trend)
        if (number <= span->last)
            return span->usual;
    return steps->usual;
}

static void load_thread(struct gathering *gathering, const struct thread *thread)
{
    recorded_steps_load(&gathering->recorded, thread);
    thread_paths_load(&gathering->paths, gathering->run, thread);
}

/* The periods in which some steps lie, without the spikes whose routines are known. */
static struct step_routines ordinary_routines(const struct gathering *gathering,
                                              const struct steps *steps, struct step_range range,
                                              bool is_by_node)
{
    const struct recorded_steps *recorded = &gathering->recorded;
    struct step_routines routines = {.is_by_node = is_by_node};
    FOR_EACH (period, recorded->periods) {
        if (!covers_any(recorded, period, range))
            continue;
        add_stretch(&routines, &gathering->paths, period, 1);
        FOR_EACH (step, recorded->slowest)
            if (step->seconds > SPIKE_FACTOR * usual_at(steps, step->number) &&
                step->stretch.first >= period->first &&
                step->number < period->first + period->count)
                add_stretch(&routines, &gathering->paths, &step->stretch, -1);
    }
    return routines;
}

static void finish_comparison(struct step_comparison *comparison, const struct thread_paths *paths,
                              struct step_routines *usual)
{
    compare_routines(&comparison->routines, usual);
    comparison->usual_seen = usual->seen;
    comparison->users_routine = NONE;
    if (comparison->routines.list.count) {
        comparison->path = routine_path(paths, comparison->routines.list.items);
        comparison->users_routine = users_routine(paths, comparison->routines.list.items);
    }
}

static void explain_step(struct gathering *gathering, struct steps *steps,
                         const struct candidate *candidate)
{
    const struct recorded_step *step = &candidate->step;
    struct slow_step slow = {step->number, step->seconds, usual_at(steps, step->number),
                             .comparison.thread = candidate->thread};
    slow.is_spike = slow.seconds > SPIKE_FACTOR * slow.usual;
    load_thread(gathering, candidate->thread);
    struct step_range around = {step->number > NEARBY_STEPS ? step->number - NEARBY_STEPS : 1,
                                step->number + NEARBY_STEPS};
    struct step_routines *routines = &slow.comparison.routines;
    routines->is_by_node = has_few_samples(&step->stretch);
    struct step_routines usual = ordinary_routines(gathering, steps, around, routines->is_by_node);
    add_stretch(routines, &gathering->paths, &step->stretch, 1);
    routines->steps = 1;
    finish_comparison(&slow.comparison, &gathering->paths, &usual);
    /* The stretch may begin with some ordinary steps, which are taken to be as usual. */
    if (step->stretch.count > 1) {
        double others = fmax(0, step->stretch.seconds - step->seconds), usual_sum = 0;
        FOR_EACH (routine, usual.list)
            usual_sum += routine->seconds;
        FOR_EACH (routine, routines->list) {
            double share = usual_sum > 0 ? routine->usual / usual_sum
                                         : routine->seconds / step->stretch.seconds;
            routine->seconds = fmax(0, routine->seconds - share * others);
            routine->is_estimate = true;
        }
        routines->seen = fmax(0, routines->seen - others);
        compare_routines(routines, &usual);
    }
    free(usual.list.items);
    APPEND(steps->slowest, slow);
}

static void explain_drift(struct gathering *gathering, struct steps *steps)
{
    load_thread(gathering, steps->drift.thread);
    struct step_routines early =
        ordinary_routines(gathering, steps, early_steps(&gathering->recorded), false);
    steps->drift.routines =
        ordinary_routines(gathering, steps, late_steps(&gathering->recorded), false);
    finish_comparison(&steps->drift, &gathering->paths, &early);
    free(early.list.items);
}

/* The other ranks wait for a slow step in one of the next. */
static bool is_echo(const struct gathering *gathering, const struct recorded_step *step)
{
    double waiting = step->seconds - work_in(step);
    for (int distance = -NEARBY_STEPS; distance <= 1; distance++) {
        uint32_t at = index_find(&gathering->candidate_by_number,
                                 hash_number(1, step->number + (uint64_t)distance));
        if (at != NONE && waiting > work_in(step) &&
            2 * work_in(&gathering->candidates.items[at].step) > waiting + 2 * work_in(step))
            return true;
    }
    return false;
}

static int by_time(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return COMPARE(b->step.seconds, a->step.seconds) ?: COMPARE(a->step.number, b->step.number);
}

static void explain_slowest(struct gathering *gathering, struct steps *steps)
{
    LIST_OF(struct candidate) causes = {0};
    FOR_EACH (candidate, gathering->candidates)
        if (!is_echo(gathering, &candidate->step))
            APPEND(causes, *candidate);
    SORT(causes, by_time);
    FOR_EACH (candidate, FIRST_OF(causes, (size_t)SLOWEST_STEPS))
        explain_step(gathering, steps, candidate);
    free(causes.items);
}

struct steps steps_of(struct run *run, const thread_list *threads)
{
    struct gathering gathering = {run, .growth = -INFINITY};
    struct recorded_steps *recorded = &gathering.recorded;
    struct steps steps = {0};
    uint64_t key = longest_loop(recorded, threads);
    FOR_EACH (thread, *threads) {
        if (!key || !recorded_steps_load(recorded, *thread) || loop_key(recorded, *thread) != key)
            continue;
        if (!steps.process_count++) {
            steps.owner = recorded->owner;
            steps.marker = recorded->marker;
        }
        steps.count = recorded->count > steps.count ? recorded->count : steps.count;
        steps.reads_input |= recorded->reads_input;
        add_bins(&steps, recorded);
        add_candidates(&gathering, *thread);
        double growth = work_for_each(recorded, late_steps(recorded)) -
                        work_for_each(recorded, early_steps(recorded));
        steps.drift.thread = growth > gathering.growth ? *thread : steps.drift.thread;
        gathering.growth = fmax(gathering.growth, growth);
    }
    if (steps.process_count)
        finish_trend(&steps);
    explain_slowest(&gathering, &steps);
    if (steps.drift.thread)
        explain_drift(&gathering, &steps);
    recorded_steps_free(recorded);
    thread_paths_free(&gathering.paths);
    free(gathering.candidates.items);
    index_free(&gathering.candidate_by_number);
    return steps;
}

static void comparison_free(struct step_comparison *comparison)
{
    free(comparison->routines.list.items);
    free(comparison->path);
}

void steps_free(struct steps *steps)
{
    FOR_EACH (step, steps->slowest)
        comparison_free(&step->comparison);
    comparison_free(&steps->drift);
    free(steps->trend.items);
    free(steps->slowest.items);
}
