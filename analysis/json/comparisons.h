/* What prof diff, scale and outliers find, as JSON; doc/comparing.md describes it. */
#pragma once

#include "analysis/analyses/diff.h"
#include "analysis/analyses/outliers.h"
#include "analysis/analyses/scaling.h"
#include "analysis/json/values.h"

json_t *change_json(const struct change *change);
json_t *diff_json(const struct diff *diff);
json_t *scaling_json(const struct scaling *scaling);
json_t *outliers_json(const struct run *run, const struct outliers *outliers);
