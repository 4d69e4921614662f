/* Many threads as one: a profile whose tree is the union of their call paths, with sums. */
#pragma once

#include "analysis/model/profile.h"
#include "analysis/model/selection.h"

/* Its events keep their contexts, and its rows are sums too. The threads' roots become node 0. */
struct profile merge_threads(struct run *run, const thread_list *threads);
