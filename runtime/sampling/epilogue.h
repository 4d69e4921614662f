/* A frame's rule from its routine's own instructions, for code that has no unwind tables: the
   kernels of BLAS and other assembly, or a build that left them out or compressed them. */
#pragma once

#include "runtime/sampling/frame_rule.h"

/* `counter` is where the routine goes on, perhaps after a call. False if no way to a return was
   found, and on any processor but x86-64. Async-signal-safe. */
bool epilogue_rule(struct memory *memory, struct frame_buffers *buffers,
                   const struct module *module, uintptr_t counter, bool is_return,
                   struct frame_rule *rule);

/* Could this be a return address? */
bool follows_call(struct memory *memory, uintptr_t address);
