/* Memory for the code that leads calls into the runtime, and the way back from it. */
#pragma once

#include "runtime/calls/patch.h"
#include "runtime/sampling/detours.h"

/* With room for so many functions, within reach of the module. False if there is none. */
bool detours_open(struct detours *detours, const struct prof_module *module, size_t count);

/* Makes the code runnable, and then makes the edits. False, with nothing changed, if the system
   does not allow it. */
bool detours_install(struct detours *detours, const struct library *library);

/* For a library that has been unloaded. */
void detours_remove(const void *segments);

/* See sampling/detours.h. */
struct code_range undo_detour(uintptr_t *counter, uintptr_t *stack_pointer);
