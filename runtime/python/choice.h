/* Which functions PROF_CALLS has chosen. The caller holds the interpreter's lock. */
#pragma once

#include "runtime/python/interpreter.h"
#include "runtime/record/region.h"

/* For each interpreter that starts. False if it has no room left in its code objects. */
bool choice_start(void);

/* NULL if the code is not chosen. */
struct prof_region *chosen_region(python_object *code);
