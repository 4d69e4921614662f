/* Finds the user's routines, and leaves out those in which a probe would not work. */
#pragma once

#include "instrumentor/c/unit.h"

void find_routines(struct unit *unit);

/* A routine's compound statement; null if it has none. */
CXCursor body_of(CXCursor routine);
