/* Shows the watched loops what the program does. */
#pragma once

#include "runtime/dependences/watch.h"

void profrt_show_access(uintptr_t address, size_t size, bool writes, const struct hook *hook);

/* A code of 0 ends the update. */
void profrt_show_update(uintptr_t start, size_t size, unsigned code);

void profrt_show_allocation(uintptr_t start, size_t size);
