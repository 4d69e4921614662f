/* Knows a thread's frequent stacks again without unwinding them, however they alternate.

   A stack is a list of checks, from the inside out: that each return address, and each frame
   pointer that leads to one, is where it was. A check that fails names the word that it found, by
   which the rest of another stack's list is looked up. */
#pragma once

#include "runtime/sampling/trail.h"

enum {
    FREQUENT_CHECKS = 1 << 15,
    FREQUENT_BRANCHES = 1 << 12
};

/* Starts zeroed. */
struct frequent_stacks {
    uintptr_t frame; /* the origin's frame pointer, so that a check can point to it */
    struct frequent_branch {
        uintptr_t from,
            word; /* a check that failed and its finding; or an origin's two registers */
        const struct trail_check *rest;
    } missed, branches[FREQUENT_BRANCHES];
    size_t passed; /* how many checks came before the last miss */
    size_t count;
    struct trail_check checks[FREQUENT_CHECKS]; /* a list ends with no slot, and the stack's key */
};

static inline struct frequent_branch *frequent_branch(struct frequent_stacks *stacks,
                                                      uintptr_t from, uintptr_t word)
{
    uint64_t hash = (from * 0x9E3779B97F4A7C15U ^ word) * 0xD6E8FEB86659FD93U;
    return &stacks->branches[(hash >> 40) % FREQUENT_BRANCHES];
}

/* The stack's key, or 0. Each slot is read only once the frames within have shown that it is on the
   stack. */
static inline uint64_t frequent_find(struct frequent_stacks *stacks,
                                     const struct call_origin *origin)
{
    uintptr_t from = origin->stack, word = origin->counter;
    stacks->frame = origin->frame;
    for (size_t passed = 0;;) {
        const struct frequent_branch *branch = frequent_branch(stacks, from, word);
        if (branch->from != from || branch->word != word) {
            stacks->missed = (struct frequent_branch){from, word, NULL};
            stacks->passed = passed;
            return 0;
        }
        const struct trail_check *check = branch->rest;
        while (check->slot && (word = *check->slot) == check->word)
            check++;
        if (!check->slot)
            return check->word;
        passed += (size_t)(check - branch->rest) + 1;
        from = (uintptr_t)check;
    }
}

/* For the stack that has just been missed. One whose rules are unusual is left out. */
void frequent_add(struct frequent_stacks *stacks, struct unwinder *unwinder,
                  const struct call_origin *origin, uint64_t key);

void frequent_forget(struct frequent_stacks *stacks);
