/* Walks a stack without frame pointers, locks or allocation. libunwind asks the loader for its
   modules, which deadlocks when the signal lands inside the loader. */
#pragma once

#include <ucontext.h>

#include "runtime/sampling/call_origin.h"
#include "runtime/sampling/detours.h"
#include "runtime/sampling/frame_rule.h"

enum {
    MOST_FRAMES = 1024,
    CACHED_RULES = 512,
    OWN_RULES = 8192,
    CHECKED_MODULES = 32,
};

struct frame {
    uintptr_t offset; /* for a caller, within its call instruction */
    uint32_t module;
    uint32_t within; /* how far into its routine; 0 if that is unknown */
};

struct stack {
    size_t count;
    bool is_complete;
    struct frame frames[MOST_FRAMES];      /* innermost first */
    uintptr_t stack_pointers[MOST_FRAMES]; /* of each frame as it was walked, for rewrite_stack */
};

struct cached_rule {
    uintptr_t address;
    const struct module *module;
    uint32_t generation;
    struct frame_rule rule;
    bool is_plain;
    bool is_guess; /* no table covers the address */
};

/* Starts zeroed, and is used by one thread at a time. */
struct unwinder {
    struct memory memory;
    /* OWN_RULES of them, for one that walks only from calls that its own thread makes. Those are
       many, so it keeps all that it has learnt until unwinder_forget, and not for one walk. */
    struct cached_rule *own_rules;
    uint32_t generation;
    const struct module *checked[CHECKED_MODULES]; /* found to be loaded */
    size_t checked_count;
    struct cached_rule rules[CACHED_RULES];
    struct frame_buffers buffers;
};

/* A walk's place. */
struct registers {
    uintptr_t counter, values[REGISTER_COUNT];
    uint64_t known;
    bool is_return; /* the counter follows a call */

    /* Of the last step. */
    bool was_guess, was_outermost;
    uint8_t anchor_number;       /* the register by which it found the frame */
    uintptr_t routine;           /* where the one that it left starts, or else its address there */
    const uintptr_t *slot;       /* where it read the counter, or NULL */
    const uintptr_t *frame_slot; /* where the frame pointer was last read, or NULL */
    struct code_range callee; /* the patched function that the counter follows a call of, if any */
};

/* Set in a process that has an interpreter, and called after every walk, to put the interpreted
   frames in place of the interpreter's own. `thread` is 0 for the caller. Equal native stacks may
   stand for different interpreted ones, so what it makes must not be cached by them. */
extern void (*rewrite_stack)(struct unwinder *unwinder, pid_t thread, struct stack *stack);

/* May be set with it: a key of the caller's interpreted frames, by which it can be cached too. */
extern uint64_t (*interpreted_key)(struct memory *memory);

/* From a signal handler, for the interrupted code. */
void unwind_interrupted(struct unwinder *unwinder, const ucontext_t *context, struct stack *stack);

/* For another thread, which is asleep in the kernel. `memory.copier` must be set. */
void unwind_blocked(struct unwinder *unwinder, pid_t thread, uintptr_t counter,
                    uintptr_t stack_pointer, struct stack *stack);

/* For a routine that the calling thread is in. `own_rules` must be set. False if the stack has
   interpreted frames. */
bool unwind_own(struct unwinder *unwinder, const struct call_origin *origin, struct stack *stack);
void unwinder_forget(struct unwinder *unwinder);

/* The same, one frame at a time. A step is false if there is no caller, or none can be found. */
void registers_of_origin(struct registers *registers, const struct call_origin *origin);
bool unwind_step(struct unwinder *unwinder, struct registers *registers);
