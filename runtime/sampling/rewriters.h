/* For a part that puts a virtual machine's frames in place of native ones; see rewrite_stack. */
#pragma once

#include "runtime/sampling/unwind.h"

#pragma GCC visibility push(default)

/* Only while the runtime starts. Gives the number of a new module of that name, whose build id is
   the process's identity. False if no rows are wanted from samples, or if another part rewrites
   them. */
bool profrt_add_rewriter(void (*rewrite)(struct unwinder *, pid_t, struct stack *),
                         const char *name, uint32_t *module);

/* Of the module that holds the address, or UINT32_MAX. Async-signal-safe. */
uint32_t profrt_module_number(struct unwinder *unwinder, const void *address);

#pragma GCC visibility pop
