/* Boils a trace's streams down to lanes. Each stream is done by itself, so processes can share the
   work: each fills a spill, from which one of them then takes the lanes. */
#pragma once

#include "analysis/trace/trace.h"
#include "analysis/waits/lanes.h"

/* Digests share number `share` of `shares` into an empty spill. */
void digest_share(struct trace *trace, size_t share, size_t shares, struct spill *spill);

/* Adds the lanes of such a spill, which `lanes` owns. */
void add_digested(struct lanes *lanes, struct trace *trace, const struct spill *spill);
