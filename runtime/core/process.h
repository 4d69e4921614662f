/* Starts the runtime in a process. */
#pragma once

#include "runtime/output/ending.h"
#include "runtime/record/identity.h"
#include "runtime/record/parts.h"

/* Once. False when called from inside its own start. */
bool profrt_start(void);

/* Starts a part, and the runtime before it if need be. */
void profrt_add_part(struct prof_part *part);
