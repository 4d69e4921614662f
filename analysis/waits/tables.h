/* The waits as tables, for text and the page. */
#pragma once

#include "analysis/tables/table.h"
#include "analysis/waits/result.h"

/* With `shows_all`, also the causes that do not matter. */
struct result waits_result(const struct run *run, const struct waits *waits, bool shows_all);

/* "rank 3", "rank 3 thread 1" or "rank 3 (26%) and 3 more". The caller frees it. */
char *cause_holders(const struct run *run, const struct waits *waits, const struct cause *cause);
