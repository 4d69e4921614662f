/* Ceilings are kept in a directory of runs, since a report is often made on another machine. */
#pragma once

#include "analysis/json/values.h"
#include "analysis/loops/ceilings.h"

bool load_ceilings(struct ceilings *ceilings, const char *directory);
void save_ceilings(const struct ceilings *ceilings, const char *directory);

json_t *ceilings_json(const struct ceilings *ceilings);
