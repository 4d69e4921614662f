/* A period is tested by how many delays have another just that long after them, against how many
   would if they came at random. That holds up when some are missed and others are mixed in. */
#include "analysis/trace/periods.h"

#include <math.h>

#include "analysis/analyses/statistics.h"

enum {
    FEWEST_DELAYS = 6,
    CANDIDATES = 48
};

#define TOLERANCE 0.05 /* of a period */
#define LEAST_FOLLOWED 0.4
#define LEAST_SURPRISE 14.0 /* chance gives such a result once in e to this power */
#define LEAST_COVERAGE 0.1  /* of the thread's time; less is a burst */

typedef LIST_OF(struct delay *) band;

struct trial {
    double period;
    size_t followed;
    double gaps; /* their sum */
};

unsigned delay_class(double length)
{
    return (unsigned)fmin(DELAY_CLASSES - 1, 2 * log2(fmax(length, 1)));
}

static double tolerance_of(const struct delay *delay, double period)
{
    return TOLERANCE * period + delay->usual;
}

/* With `marks`, it also marks the delays at both ends of each gap of one period. */
static struct trial try_period(const band *delays, double period, bool marks)
{
    struct trial trial = {period, 0, 0};
    for (size_t i = 0, j = 0; i + 1 < delays->count; i++) {
        struct delay *delay = delays->items[i];
        double due = delay->time + period;
        for (j = j > i ? j : i + 1; j + 1 < delays->count; j++)
            if (delays->items[j + 1]->time - due > due - delays->items[j]->time)
                break;
        if (fabs(delays->items[j]->time - due) > tolerance_of(delay, period))
            continue;
        trial.followed++;
        trial.gaps += delays->items[j]->time - delay->time;
        if (marks)
            delay->is_explained = delays->items[j]->is_explained = true;
    }
    return trial;
}

static bool is_convincing(const band *delays, struct trial trial, double duration)
{
    double count = (double)delays->count, tolerance = 0, taken = 0;
    FOR_EACH (delay, *delays) {
        tolerance += tolerance_of(*delay, trial.period) / count;
        taken += ((*delay)->length + 2.5 * (*delay)->usual) / count;
    }
    double span = delays->items[delays->count - 1]->time - delays->items[0]->time;
    double share = (double)trial.followed / count;
    /* Generous, since delays cannot overlap, which spaces even random ones somewhat evenly. */
    double chance = 1.25 * 2 * tolerance * count / span;
    /* Delays that follow each other at once are one slow phase. */
    if (share < LEAST_FOLLOWED || share <= chance || trial.period <= taken ||
        (trial.gaps < LEAST_COVERAGE * duration && delays->count < MOST_DELAYS_OF_A_CLASS))
        return false;
    double divergence = share * log(share / chance) + (1 - share) * log((1 - share) / (1 - chance));
    return count * divergence > LEAST_SURPRISE;
}

/* A multiple of the period fits as well as the period, so the shortest good one wins. */
static struct trial best_period(const band *delays, double duration)
{
    struct trial trials[CANDIDATES], best = {0};
    size_t most = 0;
    for (size_t c = 0; c < CANDIDATES; c++) {
        size_t step = 1 + c % 3, first = c * (delays->count - step) / CANDIDATES;
        struct trial *trial = &trials[c];
        *trial = try_period(delays, delays->items[first + step]->time - delays->items[first]->time,
                            false);
        if (trial->followed)
            *trial = try_period(delays, trial->gaps / (double)trial->followed, false);
        if (!is_convincing(delays, *trial, duration))
            trial->followed = 0;
        most = trial->followed > most ? trial->followed : most;
    }
    for (const struct trial *trial = trials; most && trial < trials + CANDIDATES; trial++) {
        bool is_shorter = trial->period < 0.75 * best.period;
        bool is_better = trial->period < 1.5 * best.period && trial->followed > best.followed;
        if (4 * trial->followed >= 3 * most && (!best.followed || is_shorter || is_better))
            best = *trial;
    }
    return best;
}

/* Two neighbouring classes, so that lengths near the edge of a class stay together. */
static void choose_band(band *chosen, delay_list *delays, unsigned first_class)
{
    chosen->count = 0;
    FOR_EACH (delay, *delays)
        if (!delay->is_explained && delay->length_class - first_class < 2)
            APPEND(*chosen, delay);
}

static struct recurrence describe(const band *delays, struct trial trial)
{
    struct recurrence found = {.period = trial.gaps / (double)trial.followed};
    double *lengths = NEW_ARRAY(double, delays->count), *turns = NEW_ARRAY(double, delays->count);
    const struct delay *previous = NULL;
    FOR_EACH (each, *delays) {
        const struct delay *delay = *each;
        if (!delay->is_explained)
            continue;
        if (previous && previous->place == delay->place) {
            turns[found.count] = (double)(delay->ordinal - previous->ordinal);
            found.region = delay->region;
        }
        lengths[found.count++] = delay->length;
        found.total += delay->length;
        previous = delay;
    }
    found.length = median(lengths, found.count);
    double usual_turns = median(turns, found.count);
    size_t in_step = 0;
    for (size_t i = 0; usual_turns > 0 && i < found.count; i++)
        in_step += turns[i] > 0 && fmod(turns[i], usual_turns) == 0;
    found.every_turns = 10 * (in_step + 1) >= 9 * found.count ? (uint64_t)usual_turns : 0;
    free(lengths);
    free(turns);
    return found;
}

bool take_recurrence(delay_list *delays, double duration, struct recurrence *found)
{
    band chosen = {0};
    struct trial best = {0};
    unsigned best_class = 0;
    for (unsigned first_class = 0; first_class < DELAY_CLASSES; first_class++) {
        choose_band(&chosen, delays, first_class);
        struct trial trial =
            chosen.count < FEWEST_DELAYS ? (struct trial){0} : best_period(&chosen, duration);
        if (trial.followed > best.followed) {
            best = trial;
            best_class = first_class;
        }
    }
    if (best.followed) {
        choose_band(&chosen, delays, best_class);
        *found = describe(&chosen, try_period(&chosen, best.period, true));
    }
    free(chosen.items);
    return best.followed;
}
