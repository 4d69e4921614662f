/* Walks a stack without frame pointers, locks or allocation. libunwind asks the loader for its
   modules, which deadlocks when the signal lands inside the loader. */
#pragma once

#include <ucontext.h>

#include "runtime/sampling/frame_rule.h"

enum {
    MOST_FRAMES = 1024,
    CACHED_RULES = 512,
    CHECKED_MODULES = 8,
};

struct frame {
    uintptr_t offset; /* for a caller, within its call instruction */
    uint32_t module;
};

struct stack {
    size_t count;
    bool is_complete;
    struct frame frames[MOST_FRAMES];      /* innermost first */
    uintptr_t stack_pointers[MOST_FRAMES]; /* of each frame as it was walked, for rewrite_stack */
};

/* Starts zeroed, and is used by one thread at a time. */
struct unwinder {
    struct memory memory;
    const struct module *checked[CHECKED_MODULES]; /* found to be loaded, during this walk */
    size_t checked_count;
    struct cached_rule {
        uintptr_t address;
        const struct module *module;
        struct frame_rule rule;
    } rules[CACHED_RULES];
    struct frame_buffers buffers;
    void *rewriter_data;
};

/* Set in a process that has an interpreter, and called after every walk, to put the interpreted
   frames in place of the interpreter's own. `thread` is 0 for the caller. Equal native stacks may
   stand for different interpreted ones, so what it makes must not be cached by them. */
extern void (*rewrite_stack)(struct unwinder *unwinder, pid_t thread, struct stack *stack);

/* From a signal handler, for the interrupted code. */
void unwind_interrupted(struct unwinder *unwinder, const ucontext_t *context, struct stack *stack);

/* For another thread, which is asleep in the kernel. `memory.copier` must be set. */
void unwind_blocked(struct unwinder *unwinder, pid_t thread, uintptr_t counter,
                    uintptr_t stack_pointer, struct stack *stack);
