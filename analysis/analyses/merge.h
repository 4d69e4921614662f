/* Many threads as one: a profile whose tree is the union of their call paths, with sums. */
#pragma once

#include "analysis/model/profile.h"
#include "analysis/model/selection.h"

/* Its events keep their contexts, and its rows are sums too. The threads' roots become node 0. */
struct profile merge_threads(struct run *run, const thread_list *threads);

/* A tree's children, each list from the largest inclusive amount down. NONE ends a list. */
struct family {
    uint32_t first_child, next_sibling;
};
struct family *order_children(const struct profile *profile, size_t metric);

/* "main => solve => kernel", without the root. The caller frees it. */
char *path_text(const struct run *run, const struct profile *profile, uint32_t node);

/* The same from names, given innermost first. */
char *joined_path(const char *const *names, size_t count);
