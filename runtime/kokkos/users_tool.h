/* Kokkos loads one tool. If the user has named one, we pass every callback on to it. */
#pragma once

#include "runtime/kokkos/interface.h"

struct users_tool {
#define X(type, name) type *name;
    MEASURED_CALLBACKS(X)
#undef X
};

/* Each is NULL unless that tool has it. */
extern struct users_tool users_tool;

/* The first of a list of libraries, as Kokkos would. False if it cannot be loaded. */
bool users_tool_load(const char *libraries);

/* Kokkos fences before some callbacks of a tool that does not decline. We decline, and so make
   those fences for the user's tool. */
void users_tool_fence(void);

/* The label that Kokkos would have given the fence that begins. */
const char *users_tool_fence_label(const char *label);
