/* Adds a routine's loops to its outline, with what their headers and jumps say of their trips. */
#pragma once

#include "instrumentor/c/mentions.h"

void outline_loops(struct routine_outline *outlined);
