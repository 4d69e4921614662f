/* Finds by tokens the routines that libclang dropped as errors: gcc's nested functions, and C++
   that is newer than libclang or that leans on gcc's built-ins. */
#pragma once

#include "instrumentor/c/unit.h"

/* Appends to the routines, which must be in order. */
void recover_routines(struct unit *unit);
