/* What makes up the resident size besides the heap, and how both went over time. These are hooks of
   the part; see doc/format/tracking.md. */
#pragma once

#include "runtime/output/encode.h"

#pragma GCC visibility push(hidden)

/* Finds the static data of the modules that are loaded now. */
void profrt_find_static_data(void);

int64_t profrt_resident_watch(void);
void profrt_resident_forked(void);
void profrt_resident_encode(struct prof_encoding *encoding);

#pragma GCC visibility pop
