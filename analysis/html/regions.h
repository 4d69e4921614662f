/* The page's list of regions, which every section refers to by number. */
#pragma once

#include "analysis/json/values.h"
#include "analysis/model/run.h"

/* In a long list, a region is null unless the data has its number in a member named "region",
   "caller" or "id", alone or in an array. */
json_t *regions_json(const struct run *run, json_t *data);
