/* Timers whose names are made as the program runs: by iteration, and by a parameter's value. */
#pragma once

#include "runtime/api/names.h"
#include "runtime/core/measure.h"

/* Enters the calling thread's next instance of a timer or phase, "stem[n]". `stem` may be NULL. */
prof_frame profrt_enter_instance(const struct prof_region *stem);

/* The same, for a manual stop by the name. */
API_INTERNAL void profrt_start_dynamic(enum region_kind kind, struct name_text text);

/* prof_param. */
API_INTERNAL void profrt_split(struct name_text key, int64_t value);
