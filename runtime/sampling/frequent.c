#include "runtime/sampling/frequent.h"

enum {
    LONGEST_LIST = 256
};

void frequent_forget(struct frequent_stacks *stacks)
{
    if (stacks->count)
        memset(stacks->branches, 0, sizeof stacks->branches);
    stacks->count = 0;
}

/* Returns how many checks the whole stack needs, or 0. */
static size_t list_checks(struct frequent_stacks *stacks, struct unwinder *unwinder,
                          const struct call_origin *origin, struct trail_check *checks)
{
    struct registers registers;
    registers_of_origin(&registers, origin);
    registers.frame_slot = &stacks->frame;
    for (size_t count = 0; count + 2 < LONGEST_LIST;) {
        const uintptr_t *frame_slot = registers.frame_slot;
        if (!unwind_step(unwinder, &registers))
            return registers.was_outermost ? count : 0;
        bool needs_frame = registers.anchor_number != REGISTER_STACK;
        if (registers.was_guess || !registers.slot || !registers.is_return ||
            (needs_frame && (registers.anchor_number != REGISTER_FRAME || !frame_slot)))
            return 0;
        if (needs_frame)
            checks[count++] = (struct trail_check){frame_slot, *frame_slot};
        checks[count++] = (struct trail_check){registers.slot, *registers.slot};
    }
    return 0;
}

void frequent_add(struct frequent_stacks *stacks, struct unwinder *unwinder,
                  const struct call_origin *origin, uint64_t key)
{
    if (stacks->count + LONGEST_LIST > FREQUENT_CHECKS) {
        frequent_forget(stacks);
        return;
    }
    struct trail_check *rest = &stacks->checks[stacks->count];
    size_t count = profrt_undo_detour ? 0 : list_checks(stacks, unwinder, origin, rest);
    if (count <= stacks->passed)
        return;
    count -= stacks->passed;
    memmove(rest, rest + stacks->passed, count * sizeof *rest);
    rest[count] = (struct trail_check){NULL, key};
    stacks->count += count + 1;
    stacks->missed.rest = rest;
    *frequent_branch(stacks, stacks->missed.from, stacks->missed.word) = stacks->missed;
}
