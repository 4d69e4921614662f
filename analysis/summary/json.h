#pragma once

#include "analysis/json/values.h"
#include "analysis/summary/summary.h"

/* doc/summary.md describes it. */
json_t *summary_json(const struct summary *summary);
