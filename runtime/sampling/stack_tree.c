#include "runtime/sampling/stack_tree.h"

#include "runtime/core/thread.h"
#include "runtime/format/pages.h"
#include "runtime/format/sample_sections.h"
#include "runtime/record/metrics.h"
#include "runtime/record/settings.h"

enum {
    FIRST_BUCKETS = 512,
    FRAMES_TO_A_LINE = 8, /* from a hook, through a library, to the line that called it */
    LOST_FRAME = UINT32_MAX
};

static atomic_size_t nodes_in_process[2]; /* by `is_of_events` */

/* Samples get a quarter of PROF_TREE_LIMIT. Whole stacks may take three quarters of that, and the
   rest is kept for innermost frames, so that exclusive times stay right for longer. */
static bool has_room(const struct stack_tree *tree, bool for_callers)
{
    double limit = profrt_settings.tree_limit * 1e6 / 4 * (for_callers ? 0.75 : 1);
    return (double)nodes_in_process[tree->is_of_events] *
               (sizeof(struct stack_node) + 2 * sizeof(void *)) <
           limit;
}

static struct stack_node **bucket_of(const struct stack_tree *tree, const struct stack_node *parent,
                                     uint32_t type, uintptr_t address)
{
    uint64_t key = profrt_pair_key((uintptr_t)parent + type, address);
    return &tree->buckets[key & (tree->bucket_count - 1)];
}

static void enter(struct stack_tree *tree, struct stack_node *node)
{
    struct stack_node **bucket = bucket_of(tree, node->parent, node->type, node->address);
    node->same_bucket = *bucket;
    *bucket = node;
}

static void grow(struct stack_tree *tree)
{
    size_t count = tree->bucket_count ? 2 * tree->bucket_count : FIRST_BUCKETS;
    struct stack_node **buckets = pages_new(count * sizeof(void *));
    if (!buckets)
        return;
    pages_free(tree->buckets, tree->bucket_count * sizeof(void *));
    tree->buckets = buckets;
    tree->bucket_count = count;
    for (struct stack_node *node = tree->first; node; node = node->next)
        enter(tree, node);
}

static struct stack_node *child_of(struct stack_tree *tree, struct stack_node *parent,
                                   uint32_t type, uintptr_t address, bool may_add)
{
    if (tree->count >= tree->bucket_count)
        grow(tree);
    if (!tree->buckets || (!parent && type != STACK_PROBE))
        return NULL;
    struct stack_node *node = *bucket_of(tree, parent, type, address);
    while (node && (node->parent != parent || node->address != address || node->type != type))
        node = node->same_bucket;
    size_t size =
        sizeof *node + (profrt_metrics.count > 1) * profrt_metrics.count * sizeof(int64_t);
    if (node || !may_add || !(node = profrt_arena_allocate_from_kernel(&tree->arena, size)))
        return node;
    node->parent = parent;
    node->type = type;
    node->address = address;
    node->index = (uint32_t)tree->count++;
    nodes_in_process[tree->is_of_events]++;
    enter(tree, node);
    *(tree->last ? &tree->last->next : &tree->first) = node;
    return tree->last = node;
}

/* Samples tell one call in a routine from another, for the time on lines. Events come so often that
   they would meet every order of those calls, and go by the routine. */
static uintptr_t identity_of(const struct stack_tree *tree, const struct frame *frame)
{
    return frame->offset - (tree->is_of_events ? frame->within : 0);
}

/* Is the frame also further out on the stack? Stale entries do no harm, as each is checked. */
static bool repeats(struct stack_tree *tree, const struct stack *stack, size_t at)
{
    const struct frame *frame = &stack->frames[at];
    uintptr_t identity = identity_of(tree, frame);
    uint16_t *seen =
        &tree->frame_by_hash[profrt_pair_key(frame->module, identity) % (2UL * MOST_FRAMES)];
    if (*seen > at && *seen < stack->count && stack->frames[*seen].module == frame->module &&
        identity_of(tree, &stack->frames[*seen]) == identity)
        return true;
    *seen = (uint16_t)at;
    return false;
}

/* Recursion would make nearly every stack a new one. So a repeated frame is dropped, unless it is
   the caller of a new one: every routine stays on the path, below a true caller. */
static void fold_recursion(struct stack_tree *tree, struct stack *stack)
{
    bool caller_repeats = false;
    for (size_t at = stack->count; at--;) {
        bool is_repeat = at && repeats(tree, stack, at);
        if (is_repeat && caller_repeats)
            stack->frames[at + 1].module = LOST_FRAME;
        caller_repeats = is_repeat;
    }
}

static struct stack_node *descend(struct stack_tree *tree, struct stack_node *node,
                                  const struct frame *frames, size_t count, bool may_add)
{
    for (const struct frame *frame = frames + count; node && frame-- > frames;)
        if (frame->module != LOST_FRAME)
            node = child_of(tree, node, STACK_FIRST_MODULE + frame->module, frame->offset, may_add);
    return node;
}

struct stack_node *stack_tree_find(struct stack_tree *tree, uint32_t probe, struct stack *stack)
{
    fold_recursion(tree, stack);
    struct stack_node *root = child_of(tree, NULL, STACK_PROBE, probe, true);
    struct stack_node *node =
        descend(tree, stack->is_complete ? root : child_of(tree, root, STACK_GAP, 0, true),
                stack->frames, stack->count, has_room(tree, true));
    if (node)
        return node;
    struct stack_node *gap = child_of(tree, root, STACK_GAP, 0, true);
    size_t kept = tree->is_of_events ? FRAMES_TO_A_LINE : 1;
    node = descend(tree, gap, stack->frames, stack->count < kept ? stack->count : kept,
                   has_room(tree, false));
    return node ? node : gap;
}

void stack_tree_encode(const struct stack_tree *tree, uint32_t metric_mask, struct writer *out)
{
    for (const struct stack_node *node = tree->first; node; node = node->next) {
        uint64_t count = node->count;
        format_put_number(out, node->parent ? node->index - node->parent->index : 0);
        format_put_number(out, node->type);
        format_put_number(out, node->address);
        format_put_number(out, count);
        if (count) {
            format_put_number(out, (uint64_t)node->running / 1000);
            format_put_number(out, (uint64_t)node->in_kernel / 1000);
            format_put_number(out, (uint64_t)node->blocked / 1000);
            for (uint32_t left = metric_mask; left; left &= left - 1)
                format_put_number(out, (uint64_t)node->counts[__builtin_ctz(left)]);
        }
    }
}

void stack_trees_forked(void)
{
    nodes_in_process[false] = 0;
}
