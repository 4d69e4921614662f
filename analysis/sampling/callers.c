#include "analysis/sampling/callers.h"

#include <math.h>

#include "analysis/calls/patched.h"
#include "analysis/python/functions.h"

#include "analysis/sampling/probed_routines.h"

/* What the paths of a routine's calls before it was muted count for, beside samples. */
#define EARLIER_PATHS_SECONDS 1e-3

static struct node *node_at(const struct callers *callers, uint32_t node)
{
    return &callers->paths->profile->nodes.items[node];
}

static void add_to_place(struct callers *callers, uint32_t origin, uint32_t node, double weight)
{
    size_t count = callers->places.count;
    uint32_t at =
        index_add(&callers->place_by_key, hash_number(hash_number(1, origin), node), count);
    if (at == count)
        APPEND(callers->places, (struct place){origin, node, 0});
    callers->places.items[at].share += weight;
}

/* The place of a runtime's node, given the node that now comes before it on the path. */
static uint32_t place_below(struct callers *callers, uint32_t before, uint32_t origin)
{
    const struct node *node = node_at(callers, origin);
    if (node->parent == before) {
        pass_through(callers->paths, origin);
        return origin;
    }
    return descend(callers->paths, before, node->region,
                   (node->flags & (NODE_UNTIMED | NODE_FOLDED)) | NODE_CALLS_ESTIMATED);
}

struct walk {
    struct callers *callers;
    double seconds;
    size_t probes_left;      /* of callers->probes, which lists the path innermost first */
    uint32_t node, previous; /* the second is the last probed routine on the stack so far */
    size_t calls_taken;
    bool keeps_callers;
};

static void take_probes(struct walk *walk, size_t left)
{
    while (walk->probes_left > left) {
        uint32_t origin = walk->callers->probes.items[--walk->probes_left];
        walk->node = place_below(walk->callers, walk->node, origin);
        add_to_place(walk->callers, origin, walk->node, walk->seconds);
    }
}

static void take_pending(struct walk *walk)
{
    struct callers *callers = walk->callers;
    FOR_EACH (routine, callers->pending)
        walk->node =
            *APPEND(callers->visited, descend(callers->paths, walk->node, *routine, NODE_SAMPLED));
    callers->pending.count = 0;
}

/* How many of the probes would be left after the outermost one of this routine; or -1. */
static ptrdiff_t find_probe(const struct callers *callers, size_t from, size_t to, uint32_t routine)
{
    while (to > from &&
           !is_same_routine(callers->paths->run,
                            node_at(callers, callers->probes.items[to - 1])->region, routine))
        to--;
    return to > from ? (ptrdiff_t)to - 1 : -1;
}

/* Python is the program, so its frames stay above the probes that they lead to, as do the native
   frames between them. So do the callers of patched functions. This takes the calls before `end`
   that have no probes. */
static void keep_callers(struct walk *walk, const call_list *calls, size_t end)
{
    for (; walk->keeps_callers && walk->calls_taken < end; walk->calls_taken++) {
        const struct call *call = &calls->items[walk->calls_taken];
        if (call->routine == NONE && call->region != NONE && call->role != CODE_OF_OPENMP)
            APPEND(walk->callers->pending, call->region);
    }
}

/* The pending callers go between that probe and those before it. */
static void take_probe_below_callers(struct walk *walk, size_t position)
{
    take_probes(walk, position + 1);
    take_pending(walk);
    take_probes(walk, position);
}

/* Takes the timers that the Python function at `at` has started, up to the next probed routine. */
static void take_timers(struct walk *walk, const call_list *calls, size_t at)
{
    const struct paths *paths = walk->callers->paths;
    for (size_t left = walk->probes_left; left--;) {
        uint32_t node = walk->callers->probes.items[left];
        if (kind_of(paths, node) == KIND_ROUTINE)
            return;
        if (python_starts_timer(paths->run, calls->items[at].site->offset,
                                node_at(walk->callers, node)->region)) {
            keep_callers(walk, calls, at + 1);
            take_probe_below_callers(walk, left);
        }
    }
}

/* What follows the last Python function is the way into MPI, a construct or another library. */
static void take_library(struct walk *walk, const call_list *calls, size_t last_function)
{
    const struct paths *paths = walk->callers->paths;
    size_t left = walk->probes_left, end = last_function + 1;
    while (left && !is_of_library(kind_of(paths, walk->callers->probes.items[left - 1])) &&
           kind_of(paths, walk->callers->probes.items[left - 1]) != KIND_ROUTINE)
        left--;
    if (!left || !is_of_library(kind_of(paths, walk->callers->probes.items[left - 1])))
        return;
    while (end < calls->count && calls->items[end].routine == NONE &&
           calls->items[end].role == CODE_OF_PROGRAM)
        end++;
    bool sees_entry = end < calls->count && (calls->items[end].role == CODE_OF_PROF ||
                                             calls->items[end].role == CODE_OF_OPENMP);
    keep_callers(walk, calls, sees_entry ? end : last_function + 1);
    take_probe_below_callers(walk, left - 1);
}

/* On the way into a patched function or out of it, its node is current and it has no frame. An
   inner call of a recursion lacks one at other times too, since stacks are folded. */
static void take_patched_entry(struct walk *walk, const call_list *calls)
{
    struct callers *callers = walk->callers;
    size_t end = walk->calls_taken;
    while (end < calls->count && calls->items[end].role != CODE_OF_PROF)
        end++;
    const struct node *current = node_at(callers, walk->probes_left ? callers->probes.items[0] : 0);
    if (end < calls->count && walk->probes_left && !(current->flags & NODE_RECURSIVE) &&
        patched_binary(callers->paths->run, current->region)) {
        walk->keeps_callers = true;
        keep_callers(walk, calls, end);
        take_probe_below_callers(walk, 0);
    }
}

static void follow_routine(struct walk *walk, const call_list *calls, size_t at)
{
    struct callers *callers = walk->callers;
    const struct call *call = &calls->items[at];
    struct pathless *routine = pathless_of(callers->untimed, call->routine);
    ptrdiff_t left = find_probe(callers, 0, walk->probes_left, call->routine);
    /* A compiler may inline a routine's first part, and call the rest. */
    bool is_rest = call->routine == walk->previous && routine && !routine->is_recursive;
    walk->previous = call->routine;
    walk->keeps_callers |= patched_binary(callers->paths->run, call->routine) != NULL;
    if (left >= 0) {
        keep_callers(walk, calls, at);
        take_probe_below_callers(walk, (size_t)left);
    } else if (routine) {
        keep_callers(walk, calls, at);
        if (!is_rest)
            APPEND(callers->pending, call->routine);
        routine->is_seen_called |= !call->is_inlined;
    } else if (find_probe(callers, walk->probes_left, callers->probes.count, call->routine) >= 0) {
        callers->pending.count = 0; /* an inner call of a recursion */
    } else {
        return;
    }
    walk->calls_taken = at + 1;
}

/* A routine's calls are taken to be where it was seen innermost, as in a recursion most are. */
static void count_sights(struct callers *callers, double seconds)
{
    while (callers->sights.count < callers->paths->profile->nodes.count)
        APPEND(callers->sights, 0.0);
    const uint32_t *visited = callers->visited.items;
    for (size_t i = 0; i < callers->visited.count; i++) {
        uint32_t region = node_at(callers, visited[i])->region;
        size_t later = i + 1;
        while (later < callers->visited.count && node_at(callers, visited[later])->region != region)
            later++;
        callers->sights.items[visited[i]] += later == callers->visited.count ? seconds : 0;
    }
    callers->visited.count = 0;
}

struct true_path follow_sample(struct callers *callers, uint32_t probe, const call_list *calls,
                               double seconds)
{
    struct paths *paths = callers->paths;
    callers->probes.count = 0;
    for (uint32_t node = probe; node; node = node_at(callers, node)->parent)
        APPEND(callers->probes, node);
    size_t after_python = calls_up_to_python(calls);
    struct walk walk = {callers, seconds, callers->probes.count, 0, NONE, 0, after_python};
    begin_path(paths);
    for (size_t i = 0; i < calls->count; i++) {
        if (calls->items[i].routine != NONE)
            follow_routine(&walk, calls, i);
        if (is_python(&calls->items[i]))
            take_timers(&walk, calls, i);
        if (i + 1 == after_python)
            take_library(&walk, calls, i);
    }
    take_patched_entry(&walk, calls);
    size_t in_library = 0;
    while (in_library < walk.probes_left &&
           is_of_library(kind_of(paths, callers->probes.items[in_library])) &&
           !is_parallel_work(kind_of(paths, callers->probes.items[in_library])))
        in_library++;
    take_probes(&walk, in_library);
    take_pending(&walk);
    take_probes(&walk, 0);
    count_sights(callers, seconds);
    return (struct true_path){walk.node, walk.calls_taken};
}

static int by_origin_and_share(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    return COMPARE(a->origin, b->origin) ?: COMPARE(b->share, a->share) ?: COMPARE(a->node, b->node);
}

/* No sample has seen it. If a muted sibling called its routine before, that is the likely caller.
 */
static uint32_t unseen_place(struct callers *callers, uint32_t origin, uint32_t parents_place,
                             const struct index *below_muted)
{
    const struct node *node = node_at(callers, origin);
    uint32_t earlier =
        index_find(below_muted, hash_number(hash_number(1, node->parent), node->region));
    if (parents_place == node->parent)
        return earlier < origin ? earlier : origin;
    begin_path(callers->paths);
    for (uint32_t above = parents_place; above; above = node_at(callers, above)->parent)
        pass_through(callers->paths, above);
    return place_below(callers, parents_place, origin);
}

/* From each node's nearest ancestor that is not muted, and its region, to the node. */
static struct index index_below_muted(const struct callers *callers)
{
    struct index index = {0};
    uint32_t *anchors = NEW_ARRAY(uint32_t, callers->origin_count);
    for (uint32_t i = 1; i < callers->origin_count; i++) {
        const struct node *node = node_at(callers, i);
        uint32_t anchor = anchors[node->parent];
        anchors[i] = pathless_of(callers->untimed, node->region) ? anchor : i;
        if (anchor != node->parent && !(node->flags & NODE_RECURSIVE))
            index_add(&index, hash_number(hash_number(1, anchor), node->region), i);
    }
    free(anchors);
    return index;
}

void settle_places(struct callers *callers)
{
    SORT(callers->places, by_origin_and_share);
    struct place *seen = callers->places.items, *next = seen, *end = seen + callers->places.count;
    callers->places = (__typeof__(callers->places)){0};
    callers->first_place = NEW_ARRAY(size_t, callers->origin_count + 1);
    struct index below_muted = index_below_muted(callers);
    APPEND(callers->places, (struct place){0, 0, 1});
    for (uint32_t origin = 1; origin < callers->origin_count; origin++) {
        callers->first_place[origin] = callers->places.count;
        const struct place *first = next;
        double total = 0;
        for (; next != end && next->origin == origin; next++)
            total += next->share;
        for (; first != next && total > 0; first++)
            APPEND(callers->places, *first)->share /= total;
        if (total > 0)
            continue;
        size_t parents = callers->first_place[node_at(callers, origin)->parent];
        uint32_t node =
            unseen_place(callers, origin, callers->places.items[parents].node, &below_muted);
        APPEND(callers->places, (struct place){origin, node, 1});
    }
    callers->first_place[callers->origin_count] = callers->places.count;
    index_free(&below_muted);
    free(seen);
}

/* Whole numbers that add up: each is the step in the rounded running total. */
static uint64_t next_part(uint64_t total, double *reached, double share)
{
    uint64_t before = *reached >= 1 ? total : (uint64_t)((double)total * *reached + 0.5);
    *reached = *reached + share > 1 - 1e-9 ? 1 : *reached + share;
    return (*reached >= 1 ? total : (uint64_t)((double)total * *reached + 0.5)) - before;
}

static void move_calls(struct callers *callers)
{
    struct node *before = NEW_ARRAY(struct node, callers->origin_count);
    memcpy(before, node_at(callers, 0), callers->origin_count * sizeof *before);
    double reached = 0, untimed_reached = 0;
    FOR_EACH (place, callers->places) {
        if (place == callers->places.items + callers->first_place[place->origin])
            reached = untimed_reached = 0;
        uint64_t untimed_total = before[place->origin].untimed_calls;
        uint64_t untimed = next_part(untimed_total, &untimed_reached, place->share);
        uint64_t calls = untimed + next_part(before[place->origin].calls - untimed_total, &reached,
                                             place->share);
        struct node *from = node_at(callers, place->origin), *to = node_at(callers, place->node);
        if (from == to)
            continue;
        from->calls -= calls;
        from->untimed_calls -= untimed;
        to->calls += calls;
        to->untimed_calls += untimed;
        from->flags |= NODE_CALLS_ESTIMATED;
        to->flags |= NODE_CALLS_ESTIMATED;
    }
    free(before);
}

static double weight_for_pathless(const struct callers *callers, uint32_t node,
                                  const struct pathless *routine)
{
    double earlier = routine->calls_with_paths
                         ? (double)node_at(callers, node)->calls / (double)routine->calls_with_paths
                         : 0;
    return (node < callers->sights.count ? callers->sights.items[node] : 0) +
           EARLIER_PATHS_SECONDS * earlier;
}

static void add_pathless_calls(struct callers *callers, uint32_t node, uint64_t calls)
{
    node_at(callers, node)->calls += calls;
    node_at(callers, node)->untimed_calls += calls;
    node_at(callers, node)->flags |= NODE_SAMPLED | NODE_CALLS_ESTIMATED;
}

void share_calls(struct callers *callers)
{
    move_calls(callers);
    const struct untimed *untimed = callers->untimed;
    double *totals = NEW_ARRAY(double, untimed->routines.count);
    double *reached = NEW_ARRAY(double, untimed->routines.count);
    size_t count = untimed->routines.count ? callers->paths->profile->nodes.count : 0;
    for (int is_sharing = 0; is_sharing < 2; is_sharing++) {
        for (uint32_t node = 1; node < count; node++) {
            const struct pathless *routine = pathless_of(untimed, node_at(callers, node)->region);
            double weight = routine ? weight_for_pathless(callers, node, routine) : 0;
            size_t at = routine ? (size_t)(routine - untimed->routines.items) : 0;
            if (routine && weight > 0 && is_sharing)
                add_pathless_calls(callers, node,
                                   next_part(routine->calls, &reached[at], weight / totals[at]));
            else if (weight > 0)
                totals[at] += weight;
        }
    }
    FOR_EACH (routine, untimed->routines) {
        if (totals[routine - untimed->routines.items] > 0)
            continue;
        begin_path(callers->paths);
        uint32_t gap =
            descend(callers->paths, 0, callers->paths->sampled->gap_region, NODE_SAMPLED);
        add_pathless_calls(callers, descend(callers->paths, gap, routine->region, 0),
                           routine->calls);
    }
    free(totals);
    free(reached);
}

void callers_free(struct callers *callers)
{
    void *lists[] = {callers->places.items, callers->first_place,   callers->sights.items,
                     callers->probes.items, callers->pending.items, callers->visited.items};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
    index_free(&callers->place_by_key);
}
