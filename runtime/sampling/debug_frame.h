/* Code that is built with -g but without unwind tables has the same rules in .debug_frame. That is
   not loaded and has no index, so it is mapped and indexed on first need. Async-signal-safe. */
#pragma once

#include "runtime/sampling/modules.h"

struct debug_frame_entry {
    uintptr_t routine;       /* where its code starts */
    uintptr_t entry, common; /* where its own entry and the shared one are */
};

/* Finds the last routine that starts at or before the address. False if there is none, or if
   another thread is making the index just now. */
bool debug_frame_find(const struct module *module, uintptr_t address,
                      struct debug_frame_entry *found);
