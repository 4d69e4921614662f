#pragma once

#include "runtime/record/pauses.h"

/* For every thread of the process. Pauses do not nest. */
void profrt_set_paused(bool paused);
