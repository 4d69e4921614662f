/* Keeps the stack of manual timers in step with the tree when the two do not nest.

   A timer that is stopped below other timers or routines is cut out of the path: they go on under
   its caller, with no new call counted, so every inclusive time stays right. A timer that is still
   open when the probed routine that started it returns has ended with it, as befits a forgotten
   stop. If its stop comes after all, its later calls are carried over such returns. */
#include "runtime/api/timers.h"
#include "runtime/core/part.h"
#include "runtime/core/pause.h"
#include "runtime/record/warning.h"
#include "runtime/system/text.h"

enum {
    FIRST_STACK = 32,
    LARGEST_STACK = 1 << 20,
    MOST_REPORTS = 20,
    MOST_CARRIED = 8, /* the innermost timers, at one exit */
    MOST_OUTLIVING = 10000,
    DEEPEST_SEARCH = 64, /* entries, half at each end, so that a wrong stop in a loop is cheap */
};

struct prof_map profrt_outliving_timers;

static struct open_timer no_timer;
static struct timer_stack no_stack = {.top = &no_timer, .last = &no_timer, .bottom = &no_timer};
__thread struct timer_stack *profrt_timers = &no_stack;

static void forget_stack(struct prof_thread *thread)
{
    thread->after_exit = NULL;
    profrt_timers = &no_stack;
}

static struct prof_part timers = {.thread_ends = forget_stack};
PROFRT_BUILT_IN_PART(timers);

/* Recursive and folded nodes call their siblings, so one may be running wherever its parent is. */
static bool is_running(const struct open_timer *timer)
{
    const struct prof_node *node = timer->node;
    if (!node || node->thread != profrt_this_thread)
        return false;
    return profrt_tree_is_within(
        profrt_current_node(), node->flags & (NODE_RECURSIVE | NODE_FOLDED) ? node->parent : node);
}

/* Drops what ended with its routine. At the limit, repeats of a runaway start go as well. */
static void compact(struct timer_stack *stack, bool drops_repeats)
{
    struct open_timer *kept = stack->bottom;
    for (struct open_timer *timer = kept + 1; timer <= stack->top; timer++) {
        bool repeats = timer->node && timer->node == kept->node && timer->key == kept->key;
        if (repeats && !(timer->node->flags & (NODE_RECURSIVE | NODE_FOLDED)))
            *kept = *timer;
        else if (!(repeats && drops_repeats) && is_running(timer))
            *++kept = *timer;
    }
    /* Several runaway timers may take turns. The outer ones are those that will be stopped. */
    if (drops_repeats && kept - stack->bottom > LARGEST_STACK / 2)
        kept = stack->bottom + LARGEST_STACK / 2;
    stack->top = kept;
}

static void enlarge(struct timer_stack *stack, size_t capacity)
{
    struct open_timer *entries =
        profrt_arena_allocate(&profrt_this_thread->arena, capacity * sizeof *entries);
    if (!entries)
        return;
    size_t depth = (size_t)(stack->top - stack->bottom);
    memcpy(entries, stack->bottom, (depth + 1) * sizeof *entries);
    stack->bottom = entries;
    stack->top = entries + depth;
    stack->last = entries + capacity - 1;
}

static void adopt_stack(struct prof_thread *thread)
{
    struct timer_stack *stack = thread->part_data[timers.slot];
    if (!stack && (stack = profrt_arena_allocate(&thread->arena, sizeof *stack)))
        *stack = no_stack;
    if (!stack)
        return;
    stack->top = stack->bottom;
    stack->ghost_count = 0;
    profrt_timers = thread->part_data[timers.slot] = stack;
}

bool profrt_timers_make_room(void)
{
    struct prof_thread *thread = profrt_thread();
    if (!thread)
        return false;
    profrt_begin_work();
    if (profrt_timers == &no_stack)
        adopt_stack(thread);
    struct timer_stack *stack = profrt_timers;
    if (stack != &no_stack && stack->top == stack->last) {
        size_t capacity = (size_t)(stack->last - stack->bottom) + 1;
        compact(stack, capacity >= LARGEST_STACK);
        if (capacity < LARGEST_STACK && (size_t)(stack->top - stack->bottom) >= capacity / 2)
            enlarge(stack, capacity < FIRST_STACK ? FIRST_STACK : 2 * capacity);
    }
    profrt_end_work();
    return stack->top != stack->last;
}

/* The timer's own node, above any that prof_param added. */
static struct prof_node *own_node(const struct open_timer *timer)
{
    struct prof_node *node = timer->node, *caller = profrt_frame_caller(timer->frame);
    while (node != caller && node->parent != caller &&
           !(node->flags & (NODE_RECURSIVE | NODE_FOLDED)) && node->parent)
        node = node->parent;
    return node;
}

/* The cutting of one timer out of paths. Its last result spares each deeper one most of the way. */
struct cut {
    struct open_timer timer;
    struct prof_node *old, *new;
};

/* The node whose path is that of `node`, which is within the timer, with the timer left out. */
static struct prof_node *path_without(struct prof_node *node, struct cut *cut)
{
    if (node == cut->old)
        return cut->new;
    if (profrt_tree_is_within(cut->timer.node, node))
        return profrt_frame_caller(cut->timer.frame);
    struct prof_node *parent = path_without(node->parent, cut);
    struct prof_node *child = node->region->kind == KIND_FOLDED
                                  ? NULL
                                  : profrt_tree_child(parent, node->key, node->region);
    cut->old = node;
    return cut->new = child ? child : parent;
}

/* A routine that was running when its timer was cut out has returned to the old path. */
static struct prof_node *leave_ghosts(struct timer_stack *stack, struct prof_node *node)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < stack->ghost_count; i++) {
        const struct open_timer *ghost = &stack->ghosts[i];
        if (profrt_tree_is_within(node, own_node(ghost)))
            node = path_without(node, &(struct cut){.timer = *ghost});
        if (!profrt_tree_is_within(ghost->node, node))
            stack->ghosts[kept++] = *ghost;
    }
    stack->ghost_count = kept;
    return node;
}

/* The routine that started the timer has returned, so the timer goes on under its caller. */
static void carry_over(struct prof_thread *thread, struct open_timer *timer)
{
    struct prof_node *caller = profrt_current_node(), *own = own_node(timer);
    keep_timed(profrt_frame_caller(timer->frame));
    struct prof_node *node = profrt_tree_child(caller, own->key, own->region);
    if (!node || own == profrt_frame_caller(timer->frame))
        return;
    profrt_move_to(thread, node);
    *timer = (struct open_timer){timer->key, node, (prof_frame)caller | FRAME_TIMED};
}

static void after_exit(struct prof_thread *thread)
{
    struct timer_stack *stack = profrt_timers;
    struct prof_node *node = leave_ghosts(stack, profrt_current_node());
    if (node != profrt_current_node())
        profrt_move_to(thread, node);
    bool is_needed = stack->ghost_count;
    ptrdiff_t depth = stack->top - stack->bottom;
    for (ptrdiff_t i = depth > MOST_CARRIED ? depth - MOST_CARRIED + 1 : 1; i <= depth; i++) {
        struct open_timer *timer = &stack->bottom[i];
        if (!timer->node || !profrt_map_find(&profrt_outliving_timers, timer->key))
            continue;
        is_needed = true;
        if (!is_running(timer))
            carry_over(thread, timer);
    }
    if (is_needed)
        return;
    thread->after_exit = NULL;
    if (!profrt_pauses.ever)
        thread->review_mask = stack->saved_review_mask;
}

/* Sends the thread's timed exits through after_exit, until that has nothing more to do. */
static void watch_exits(struct prof_thread *thread)
{
    if (!thread->after_exit)
        profrt_timers->saved_review_mask = thread->review_mask;
    thread->review_mask = 0;
    thread->after_exit = after_exit;
}

void profrt_watch_if_outliving(uint64_t key)
{
    if (profrt_map_find(&profrt_outliving_timers, key))
        watch_exits(profrt_this_thread);
}

void profrt_note_outliving(uint64_t key)
{
    profrt_map_keep(&profrt_outliving_timers, key, &profrt_outliving_timers);
}

static void add_ghost(struct prof_thread *thread, const struct open_timer *timer,
                      struct prof_node *deepest)
{
    struct timer_stack *stack = profrt_timers;
    for (; deepest && !profrt_tree_is_within(timer->node, deepest); deepest = deepest->parent)
        keep_timed(deepest);
    if (stack->ghost_count < MOST_GHOSTS)
        stack->ghosts[stack->ghost_count++] = *timer;
    watch_exits(thread);
}

static void remove_entry(struct open_timer *timer)
{
    memmove(timer, timer + 1, (size_t)(profrt_timers->top-- - timer) * sizeof *timer);
}

/* Returns the name of a timer that was started after this one and is still running, or NULL. */
static const char *cut_out(struct prof_thread *thread, struct open_timer *entry)
{
    struct open_timer timer = *entry;
    struct prof_node *current = profrt_current_node(), *own = own_node(&timer);
    struct prof_node *caller = profrt_frame_caller(timer.frame), *reached = timer.node;
    struct cut cut = {.timer = timer};
    remove_entry(entry);
    if (own == caller) /* it is excluded, and never was on the path */
        return NULL;
    const char *overlapped = NULL;
    bool has_routines = false;
    for (struct open_timer *inner = entry; inner <= profrt_timers->top; inner++) {
        struct prof_node *inner_caller = profrt_frame_caller(inner->frame);
        if (!is_running(inner) || !profrt_tree_is_within(inner_caller, own))
            continue;
        overlapped = inner->node->region->name;
        has_routines |= inner_caller != reached;
        reached = inner->node;
        inner->frame = (prof_frame)path_without(inner_caller, &cut) | FRAME_TIMED;
        inner->node = path_without(inner->node, &cut);
    }
    if (current == timer.node || !profrt_tree_is_within(current, own)) {
        __prof_exit(timer.frame);
        return overlapped;
    }
    profrt_move_to(thread, path_without(current, &cut));
    if (has_routines || reached != current)
        add_ghost(thread, &timer, current);
    return overlapped;
}

/* The name, if its misuse is still to be reported. */
static const char *first_misuse(struct name_text text)
{
    static atomic_uint reports;
    struct prof_name *name = reports < MOST_REPORTS ? profrt_name(KIND_TIMER, text) : NULL;
    if (!name || name->is_range || atomic_exchange(&name->misuse_reported, true))
        return NULL;
    reports++;
    return name->region->name;
}

static struct open_timer *find_entry(uint64_t key)
{
    struct timer_stack *stack = profrt_timers;
    size_t depth = (size_t)(stack->top - stack->bottom);
    for (size_t i = depth; i; i--) {
        if (stack->bottom[i].key == key)
            return &stack->bottom[i];
        if (depth - i == DEEPEST_SEARCH / 2 && i > DEEPEST_SEARCH / 2)
            i = DEEPEST_SEARCH / 2;
    }
    return NULL;
}

void profrt_stop_slowly(uint64_t key, struct name_text text)
{
    struct prof_thread *thread = profrt_thread();
    if (!thread)
        return;
    if (thread->after_exit)
        after_exit(thread);
    struct open_timer *timer = find_entry(key);
    const char *name;
    if (!timer) {
        profrt_timers->suspect = profrt_timers->top->key;
        if ((name = first_misuse(text)))
            profrt_warn_once_per_job("'%s' was stopped while it was not running on this thread; "
                                     "the stop is ignored",
                                     name);
    } else if (!is_running(timer)) {
        const char *starter = profrt_frame_caller(timer->frame)->region->name;
        remove_entry(timer);
        if (profrt_outliving_timers.count < MOST_OUTLIVING)
            profrt_note_outliving(key);
        if ((name = first_misuse(text)))
            profrt_warn_once_per_job("'%s' was started in '%s', and ended when that returned; "
                                     "from its next start it runs until its stop",
                                     name, starter);
    } else {
        /* A timer whose own stop was misspelt ends with the one around it. */
        while (profrt_timers->top > timer && stop_innermost(profrt_timers->suspect))
            continue;
        const char *overlapped = cut_out(thread, timer);
        if (overlapped && (name = first_misuse(text)))
            profrt_warn_once_per_job("'%s' was stopped before '%s', which began inside it; "
                                     "each is timed from its own start to its own stop",
                                     name, overlapped);
    }
}
