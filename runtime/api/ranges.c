#include "runtime/api/ranges.h"

#include "runtime/api/timers.h"

enum {
    DEEPEST_RANGE = 256
};

/* The stacks of all owners, as one. Too large for every thread's local storage. */
struct pushed_ranges {
    size_t depth, unrecorded;
    struct {
        const void *owner;
        const struct prof_name *timer;
    } ranges[DEEPEST_RANGE];
};

static __thread struct pushed_ranges *pushed;

struct prof_name *profrt_range_timer(enum region_kind kind, const char *name)
{
    struct prof_name *timer = profrt_name(kind, c_text(name));
    if (LIKELY(timer) && UNLIKELY(!timer->is_range)) {
        profrt_note_outliving(timer->key);
        timer->is_range = true;
    }
    return timer;
}

/* Kept with the thread's record, which later threads take over. */
static struct pushed_ranges *new_stack(void)
{
    static struct prof_map by_thread;
    struct prof_thread *thread = profrt_thread();
    struct pushed_ranges *stack =
        thread ? profrt_map_obtain(&by_thread, profrt_pair_key((uintptr_t)thread, 0), sizeof *stack)
               : NULL;
    if (stack)
        stack->depth = stack->unrecorded = 0;
    return stack;
}

void profrt_push_range(const void *owner, const struct prof_name *timer)
{
    if (UNLIKELY(!pushed) && !(pushed = new_stack()))
        return;
    if (UNLIKELY(pushed->depth == DEEPEST_RANGE)) {
        pushed->unrecorded++;
        return;
    }
    pushed->ranges[pushed->depth].owner = owner;
    pushed->ranges[pushed->depth++].timer = timer;
    start_handle(timer);
}

bool profrt_pop_range(const void *owner)
{
    if (pushed && UNLIKELY(pushed->unrecorded)) {
        pushed->unrecorded--;
        return true;
    }
    for (size_t i = pushed ? pushed->depth : 0; i--;) {
        if (pushed->ranges[i].owner != owner)
            continue;
        stop_handle(pushed->ranges[i].timer);
        if (UNLIKELY(i < --pushed->depth))
            memmove(&pushed->ranges[i], &pushed->ranges[i + 1],
                    (pushed->depth - i) * sizeof *pushed->ranges);
        return true;
    }
    return false;
}

int profrt_range_depth(const void *owner)
{
    int depth = pushed ? (int)pushed->unrecorded : 0;
    for (size_t i = 0; pushed && i < pushed->depth; i++)
        depth += pushed->ranges[i].owner == owner;
    return depth;
}
