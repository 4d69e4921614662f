#include "runtime/steps/choice.h"

#include "runtime/format/pages.h"
#include "runtime/steps/candidates.h"

enum {
    FEW_STEPS = 20,
    MOST_STAGES = 4,      /* calls of one routine in a step that still speak for that step */
    TIME_PER_MINOR = 100, /* callees with less than this part of a loop's time cannot break a tie */
    MOST_RATES = 8,       /* of calls that do not keep step, in a routine with a time-step loop */
    LEAST_IN_STEP =
        3, /* callees that are called once a step, and so outweigh any number of those */
    RUN_PER_LOOP = 10,      /* a loop with less than this part of the run is none */
    TIME_PER_ORDINARY = 50, /* calls with less of their time outside spikes come in bursts */
    STEPS_PER_STRAY = 16,   /* MPI calls from outside the loop, which share a node without probes */
};

/* The thread may change a series meanwhile, so these are read once. */
struct candidate {
    const struct step_series *series;
    const struct prof_node *marker, *owner;
    int64_t ticks;
    uint64_t measured;
    bool is_lopsided; /* it has few steps, and one of them holds most of its time */
    bool is_ragged;   /* many steps are spikes, which hold most of its time */
    bool is_bursty;   /* spikes hold nearly all of its time */
};

static size_t bytes_for(size_t node_count)
{
    return node_count * (sizeof(struct callee) + sizeof(bool));
}

void profrt_free_loop_body(struct loop_body *body)
{
    pages_free(body->nodes, bytes_for(body->node_count));
    *body = (struct loop_body){0};
}

/* Returns the time of the owner and of the callees that it calls again. */
static int64_t find_body(struct loop_body *body, const struct prof_node *owner)
{
    profrt_free_loop_body(body);
    size_t count = owner->thread->newest_node->index + (size_t)1;
    if (!(body->nodes = pages_new(bytes_for(count))))
        return 0;
    body->node_count = count;
    body->is_in_loop = (bool *)(body->nodes + count);
    int64_t ticks = owner->amounts[0];
    for (const struct prof_node *node = owner->next; node && node->index < count;
         node = node->next) {
        const struct prof_node *parent = node->parent;
        uint32_t top = parent == owner ? node->index : body->nodes[parent->index].top;
        body->nodes[node->index].top = top;
        body->nodes[top].ticks += node->amounts[0];
        body->is_in_loop[node->index] =
            parent == owner ? node->calls > owner->calls : body->is_in_loop[parent->index];
        ticks += body->is_in_loop[node->index] ? node->amounts[0] : 0;
    }
    return ticks;
}

struct support {
    uint64_t votes;
    int64_t ticks; /* of the callees that are called as often as the marker */
};

/* A routine that is called once in each step speaks for it most. A call from before the loop, or a
   step in progress, puts a count out by one. MPI's calls depend on the neighbours, so count less,
   and several exchanges in a step are as usual as one. */
static struct support support_for(const struct candidate *candidate, const struct loop_body *body)
{
    struct support support = {0};
    uint64_t steps = candidate->marker->calls;
    for (const struct prof_node *node = candidate->owner->next;
         steps && node && node->index < body->node_count; node = node->next) {
        if (node->parent != candidate->owner)
            continue;
        uint64_t calls = node->calls, stages = (calls + steps / 2) / steps;
        uint64_t off = calls > stages * steps ? calls - stages * steps : stages * steps - calls;
        bool is_mpi = node->region->kind == KIND_MPI;
        if (!stages || stages > MOST_STAGES ||
            off > stages + (is_mpi ? calls / STEPS_PER_STRAY : 0))
            continue;
        uint64_t votes =
            (stages == 1 || is_mpi ? 16U : 10U) - (off ? (calls > steps ? 1U : 2U) : 0U);
        support.votes += is_mpi ? votes : 8 * votes;
        support.ticks += stages == 1 ? body->nodes[node->index].ticks : 0;
    }
    return support;
}

/* An interpreter or a parser calls many routines, each as often as its input says. One of them is
   rare, but begins no step. Callees that share a count, as those of an inner loop do, are one rate.
 */
static bool is_dispatcher(const struct candidate *candidate, const struct loop_body *body)
{
    uint64_t steps = candidate->marker->calls, rates[MOST_RATES];
    size_t rate_count = 0, in_step = 0;
    bool has_many = false;
    for (const struct prof_node *node = candidate->owner->next;
         steps && node && node->index < body->node_count; node = node->next) {
        uint64_t calls = node->calls;
        if (node->parent != candidate->owner || node->region->kind != KIND_ROUTINE ||
            calls + 1 < steps)
            continue;
        if (calls <= steps + 1) {
            in_step++;
        } else if (calls % steps) {
            size_t at = 0;
            while (at < rate_count && rates[at] != calls)
                at++;
            has_many |= at == MOST_RATES;
            if (at == rate_count && at < MOST_RATES)
                rates[rate_count++] = calls;
        }
    }
    return has_many && in_step < LEAST_IN_STEP;
}

/* Of equals, the more frequent, since the other is likely output that some steps write. */
static bool is_better(const struct candidate *a, struct support of_a, const struct candidate *b,
                      struct support of_b)
{
    if (a->is_lopsided != b->is_lopsided)
        return b->is_lopsided;
    if (a->is_ragged != b->is_ragged)
        return b->is_ragged;
    if (of_a.votes != of_b.votes)
        return of_a.votes > of_b.votes;
    if (a->marker->calls == b->marker->calls)
        return a->marker->index < b->marker->index;
    return a->marker->calls > b->marker->calls ? of_a.ticks * TIME_PER_MINOR >= of_b.ticks
                                               : of_b.ticks * TIME_PER_MINOR < of_a.ticks;
}

/* A lopsided one may be a few calls with the whole loop between two of them. It is taken for a loop
   with a spike only if the time is in callees that are called as often. */
static const struct candidate *best_marker(const struct candidate *candidates, size_t count,
                                           const struct prof_node *owner,
                                           const struct loop_body *body)
{
    const struct candidate *best = NULL;
    struct support of_best = {0};
    for (const struct candidate *each = candidates; each < candidates + count; each++) {
        if (each->owner != owner)
            continue;
        struct support support = support_for(each, body);
        if (!best || is_better(each, support, best, of_best)) {
            best = each;
            of_best = support;
        }
    }
    return best && !is_dispatcher(best, body) &&
                   (!best->is_lopsided || 2 * of_best.ticks >= best->ticks)
               ? best
               : NULL;
}

static int64_t thread_ticks(const struct prof_thread *thread)
{
    int64_t ticks = 0;
    FOR_EACH_NODE (node, thread)
        ticks += node->region->kind == KIND_MPI && node->calls < 2 ? 0 : node->amounts[0];
    return ticks;
}

/* A timer or an exchange that is called from several places in a loop marks steps of all lengths.
 */
static void judge_evenness(struct candidate *candidate)
{
    const struct step_series *series = candidate->series;
    for (size_t i = 0; candidate->measured < FEW_STEPS && i < series->slow_count; i++)
        candidate->is_lopsided |= 2 * series->slowest[i].step.ticks > candidate->ticks;
    uint64_t spikes = 0;
    int64_t ordinary = candidate->ticks;
    for (const struct step_bin *bin = series->bins; bin < series->bins + STEP_BINS; bin++) {
        spikes += bin->spikes;
        ordinary -= bin->spike_ticks;
    }
    candidate->is_ragged = 4 * spikes > candidate->measured && 4 * ordinary < candidate->ticks;
    candidate->is_bursty = TIME_PER_ORDINARY * ordinary < candidate->ticks;
}

/* Those with enough steps and at least half the time of the longest, the outermost first. */
static size_t list_candidates(struct candidate *candidates)
{
    struct candidate all[MOST_SERIES];
    size_t count = 0, kept = 0;
    int64_t longest = 0;
    for (size_t place = 0; place < MOST_SERIES; place++) {
        const struct step_series *series = profrt_step_series[place];
        if (!series)
            continue;
        struct candidate each = {series, series->marker, series->owner, series->ticks,
                                 .measured = series->measured};
        judge_evenness(&each);
        if (each.marker && each.owner && each.measured + 1 >= LEAST_STEPS) {
            all[count++] = each;
            longest = each.ticks > longest ? each.ticks : longest;
        }
    }
    for (const struct candidate *each = all; each < all + count; each++) {
        if (2 * each->ticks < longest)
            continue;
        size_t at = kept++;
        for (; at && candidates[at - 1].owner->depth > each->owner->depth; at--)
            candidates[at] = candidates[at - 1];
        candidates[at] = *each;
    }
    return kept;
}

const struct step_series *profrt_choose_series(const struct prof_thread *thread, bool is_named,
                                               struct loop_body *body)
{
    struct candidate candidates[MOST_SERIES];
    size_t count = list_candidates(candidates);
    if (count && is_named) {
        find_body(body, candidates->marker->parent);
        return candidates->series;
    }
    int64_t whole = count ? thread_ticks(thread) : 0;
    const struct candidate *bursty = NULL; /* a loop with a spike, unless another is found in it */
    for (const struct candidate *each = candidates; each < candidates + count; each++) {
        if (each->ticks * RUN_PER_LOOP < whole)
            continue;
        /* A few calls of a timer, with the program's phases between them, are no loop. */
        int64_t repeated = find_body(body, each->owner);
        const struct candidate *best = each->measured >= FEW_STEPS || 2 * repeated >= each->ticks
                                           ? best_marker(candidates, count, each->owner, body)
                                           : NULL;
        if (best && !best->is_bursty)
            return best->series;
        bursty = bursty ?: best;
    }
    if (bursty)
        find_body(body, bursty->owner);
    return bursty ? bursty->series : NULL;
}
