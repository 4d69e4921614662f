/* An untimed node's time was charged to its timed caller, or, around timed callees, to itself. So a
   timed node and the untimed nodes below it form a group whose total is exact, and the total is
   shared out by where the watcher saw the thread. Counters are shared in the same proportions. */
#include "runtime/core/estimate.h"

#include "runtime/core/clock.h"
#include "runtime/core/metrics.h"
#include "runtime/core/throttle.h"
#include "runtime/format/pages.h"

/* A timed node that gave less than this part of its time to others counts as measured. */
#define NEGLIGIBLE_SHARE 0.01

/* The weight of the guess from timed calls, beside the watcher's looks: that of one look. */
#define GUESS_NANOSECONDS 1e6

static double at_least_zero(double value)
{
    return value > 0 ? value : 0;
}

/* The ticks that a node's untimed calls would have taken, were they like its timed ones. */
static double guess(const struct prof_figures *figures)
{
    const struct prof_node *node = figures->node;
    if (!(figures->flags & NODE_UNTIMED) || !node->timed_calls ||
        figures->calls < node->timed_calls)
        return 0;
    double mean = (double)node->amounts[0].settled / (double)node->timed_calls;
    double own = mean - (double)profrt_timed_call_ticks() / 2;
    return (own > 1 ? own : 1) * (double)(figures->calls - node->timed_calls);
}

static void add_shortcut_calls(const struct prof_estimate *estimate, const struct prof_node *caller)
{
    for (int i = 0; i < PROF_SHORTCUTS; i++) {
        const struct __prof_shortcut *shortcut = &caller->head.__shortcuts[i];
        uint64_t calls = __atomic_load_n(&shortcut->__calls, __ATOMIC_ACQUIRE);
        uint32_t callee = calls ? profrt_shortcut_target(caller, shortcut)->index : 0;
        if (callee < estimate->count)
            profrt_figures(estimate, callee)->calls += calls;
    }
}

static void copy_nodes(struct prof_estimate *estimate, const struct prof_thread *thread,
                       const struct prof_node *current, int64_t pending)
{
    const struct prof_node *node = thread->root;
    for (uint32_t i = 0; i < estimate->count; i++, node = node->next) {
        struct prof_figures *figures = profrt_figures(estimate, i);
        figures->node = node;
        figures->calls += node->head.__calls;
        if (thread->watched)
            add_shortcut_calls(estimate, node);
        figures->parent = node->parent ? node->parent->index : 0;
        figures->flags = node->flags;
        figures->weight = (double)node->seen;
        for (unsigned m = 0; m < profrt_metrics.count; m++)
            figures->metrics[m].amount = (double)node->amounts[m].open;
        if (node == current)
            figures->metrics[0].amount += (double)pending;
        struct prof_figures *parent = profrt_figures(estimate, figures->parent);
        if ((figures->flags & NODE_UNTIMED) && (figures->flags & (NODE_RECURSIVE | NODE_FOLDED)))
            parent->has_untimed_recursion = true;
        else if ((figures->flags & NODE_UNTIMED) && (parent->flags & NODE_RECURSIVE))
            profrt_figures(estimate, parent->parent)->has_untimed_recursion = true;
    }
}

static void form_groups(const struct prof_estimate *estimate)
{
    for (uint32_t i = 0; i < estimate->count; i++) {
        struct prof_figures *figures = profrt_figures(estimate, i);
        const struct prof_figures *parent = profrt_figures(estimate, figures->parent);
        /* Recursive siblings call one another, as do folded ones, so any may hold another's time.
         */
        bool joins =
            (figures->flags & NODE_UNTIMED) ||
            ((figures->flags & (NODE_RECURSIVE | NODE_FOLDED)) && parent->has_untimed_recursion) ||
            figures->node->region->kind == KIND_FOLDED;
        figures->group = joins ? parent->group : i;
        struct prof_figures *top = profrt_figures(estimate, figures->group);
        top->is_shared |= figures->flags & NODE_UNTIMED;
        top->group_weight += figures->weight;
        top->group_guess += guess(figures);
        for (unsigned m = 0; m < profrt_metrics.count; m++)
            top->metrics[m].group_amount += figures->metrics[m].amount;
    }
}

/* The part of its group's total that is a node's. The guess decides where looks are few. */
static double share_of(const struct prof_figures *figures, const struct prof_figures *top,
                       double guess_weight)
{
    double total = top->metrics[0].group_amount;
    double scale = top->group_guess > total ? top->group_guess : total;
    double guessed = figures == top;
    if (scale > 0)
        guessed = figures == top ? 1 - top->group_guess / scale : guess(figures) / scale;
    return (figures->weight + guess_weight * guessed) / (top->group_weight + guess_weight);
}

bool profrt_estimate(struct prof_estimate *estimate, const struct prof_thread *thread,
                     const struct prof_node *current, int64_t pending)
{
    *estimate = (struct prof_estimate){.stride = sizeof(struct prof_figures) +
                                                 (size_t)profrt_metrics.count * 2 * sizeof(double)};
    FOR_EACH_NODE (node, thread)
        estimate->count++;
    if (!(estimate->memory = pages_new(estimate->count * estimate->stride)))
        return false;
    copy_nodes(estimate, thread, current, pending);
    form_groups(estimate);

    double guess_weight = GUESS_NANOSECONDS / profrt_nanoseconds_per_tick();
    for (size_t i = 0; i < estimate->count; i++) {
        struct prof_figures *figures = profrt_figures(estimate, i);
        const struct prof_figures *top = profrt_figures(estimate, figures->group);
        double charged = figures->metrics[0].amount;
        for (unsigned m = 0; m < profrt_metrics.count; m++) {
            double *amount = &figures->metrics[m].amount;
            if (top->is_shared)
                *amount = share_of(figures, top, guess_weight) * top->metrics[m].group_amount;
            *amount = at_least_zero(*amount) + (double)figures->node->amounts[m].settled;
        }
        double ticks = figures->metrics[0].amount;
        double moved = ticks - charged - (double)figures->node->amounts[0].settled;
        if ((figures->flags & NODE_UNTIMED) ||
            (top->is_shared && __builtin_fabs(moved) > NEGLIGIBLE_SHARE * ticks))
            figures->flags |= NODE_ESTIMATED;
    }
    return true;
}

void profrt_estimate_free(struct prof_estimate *estimate)
{
    pages_free(estimate->memory, estimate->count * estimate->stride);
}
