#include "runtime/sampling/trail.h"

#include <errno.h>

#include "runtime/system/lock.h"
#include "runtime/system/map.h"

enum {
    ROOM = 2 * MOST_FRAMES
};

/* What a check that always passes looks at. */
static const uintptr_t nothing;

/* Checks the frames from the one before `depth` outward. Returns 0 if all are as they were, and
   else the depth of the first whose caller has changed. Each slot is read only once the frames
   within have shown that it is on the stack. */
static inline size_t first_change(const struct trail *trail, size_t depth)
{
    for (const struct trail_check *check = &trail->checks[depth - 1]; check > trail->checks;
         check--)
        if (UNLIKELY(*check->slot != check->word))
            return (size_t)(check - trail->checks) + 1;
    return 0;
}

static inline bool is_at(const struct trail_step *step, uintptr_t counter, uintptr_t stack,
                         uintptr_t frame, uintptr_t spare)
{
    return step->stack == stack && step->counter == counter &&
           (step->anchor_number == REGISTER_STACK ||
            step->anchor == (step->anchor_number == REGISTER_FRAME ? frame : spare));
}

static inline uint64_t mix(uint64_t hash, uintptr_t counter)
{
    return ((hash << 23 | hash >> 41) ^ counter) * 0x9E3779B97F4A7C15U;
}

/* Folds as stack_tree_find does: a routine that repeats counts only as the caller of a new one. */
static void add_step(struct trail *trail, size_t from)
{
    size_t at = trail->depth++;
    struct trail_step *step = &trail->steps[at];
    *step = trail->steps[from];
    trail->checks[at] = trail->checks[from];
    uint16_t *seen = &trail->step_by_hash[(step->routine * 0x9E3779B97F4A7C15U >> 40) % ROOM];
    step->repeats = *seen < at && trail->steps[*seen].routine == step->routine;
    step->hash = at ? step[-1].hash : trail->seed;
    if (step->repeats)
        return;
    *seen = (uint16_t)at;
    if (at && step[-1].repeats)
        step->hash = mix(step->hash, step[-1].counter);
    step->hash = mix(step->hash, step->counter);
}

/* Unwinds until it meets the trail, which is cut there. Returns where the new steps begin. */
static size_t gather(struct trail *trail, struct unwinder *unwinder,
                     const struct call_origin *origin)
{
    struct registers registers;
    registers_of_origin(&registers, origin);
    const uintptr_t *values = registers.values;
    size_t first = ROOM, first_guess = 0, depth = trail->depth;
    for (bool goes_on = true; goes_on && first > MOST_FRAMES;) {
        while (depth && (depth >= first || trail->steps[depth - 1].stack < values[REGISTER_STACK]))
            depth--;
        if (depth && is_at(&trail->steps[depth - 1], registers.counter, values[REGISTER_STACK],
                           values[REGISTER_FRAME], values[REGISTER_SPARE])) {
            size_t changed = first_change(trail, depth);
            if (!changed) {
                trail->depth = depth;
                return first;
            }
            depth = changed - 1;
        }
        struct trail_step *step = &trail->steps[--first];
        uintptr_t frame = values[REGISTER_FRAME], spare = values[REGISTER_SPARE];
        step->counter = registers.counter;
        step->stack = values[REGISTER_STACK];
        goes_on = unwind_step(unwinder, &registers);
        first_guess = !first_guess && registers.was_guess ? first : first_guess;
        step->routine = registers.routine;
        step->anchor_number = registers.anchor_number;
        step->anchor = step->anchor_number == REGISTER_FRAME ? frame : spare;
        const uintptr_t *slot = goes_on && registers.slot ? registers.slot : &nothing;
        trail->checks[first] = (struct trail_check){slot, *slot};
    }
    /* Guesses that led nowhere may have left the stack, for memory that will go away. */
    for (size_t at = first; !registers.was_outermost && at <= first_guess; at++)
        trail->checks[at] = (struct trail_check){&nothing, nothing};
    trail->depth = 0;
    return first;
}

static __attribute__((noinline)) uint64_t
follow_anew(struct trail *trail, struct unwinder *unwinder, const struct call_origin *origin)
{
    int error = errno;
    for (size_t at = gather(trail, unwinder, origin); at < ROOM; at++)
        add_step(trail, at);
    errno = error;
    const struct trail_step *last = &trail->steps[trail->depth - 1];
    return trail->key = profrt_pair_key(last->hash, last->counter);
}

uint64_t trail_follow(struct trail *trail, struct unwinder *unwinder,
                      const struct call_origin *origin)
{
    size_t depth = trail->depth;
    if (depth &&
        is_at(&trail->steps[depth - 1], origin->counter, origin->stack, origin->frame,
              origin->spare) &&
        !first_change(trail, depth))
        return trail->key;
    return follow_anew(trail, unwinder, origin);
}

void trail_restart(struct trail *trail, uint64_t seed)
{
    trail->depth = 0;
    trail->seed = seed;
}
