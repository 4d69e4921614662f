/* What prof diff, scale and outliers find, as JSON; doc/comparing.md describes it. */
#pragma once

#include "analysis/analyses/diff.h"
#include "analysis/analyses/outliers.h"
#include "analysis/analyses/scaling.h"
#include "analysis/json/document.h"
#include "analysis/json/values.h"

json_t *change_json(const struct change *change);

/* Each puts at most `most` rows in a list. */
void put_diff(struct json_document *to, const struct diff *diff, size_t most);
void put_scaling(struct json_document *to, const struct scaling *scaling, size_t most);

json_t *outliers_json(const struct run *run, const struct outliers *outliers);
