#pragma once

#include "analysis/json/values.h"
#include "analysis/model/run.h"

/* What `pprof --steps --json` gives for the whole run; null if it has no time-step loop. */
json_t *steps_json(struct run *run);
