/* The inner loops of a timed loop's nest, which have no probes of their own. */
#pragma once

#include "analysis/loops/report.h"

/* Does this loop of a nest decide how the nest is vectorised? It is an innermost one, or one that
   the compiler dealt with as such. */
bool is_inner_loop(const struct hot_loop *loop, size_t position);

/* Gives the loops of each nest their `sampled_share`, if the run has samples with lines. */
void share_out_samples(struct loop_report *report);

typedef LIST_OF(const struct source_loop *) inner_loop_list;

/* By their samples; without any, in source order with the scalar ones first. The caller frees the
   items. */
inner_loop_list ranked_inner_loops(const struct hot_loop *loop);
