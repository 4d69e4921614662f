/* The lanes of a default run, from the bounded log in each thread's record. */
#pragma once

#include "analysis/model/profile.h"
#include "analysis/waits/lanes.h"

/* There are none if the run has no logs. */
struct lanes lanes_of_logs(struct run *run);

/* Was the node's time taken from its parent's by samples? A lane has it in the parent. */
static inline bool is_shared_out(const struct run *run, const struct node *node)
{
    return node->parent != NONE &&
           (node->flags & NODE_UNTIMED || run->regions.items[node->region].kind == KIND_SAMPLE ||
            (!node->calls && node->flags & NODE_ESTIMATED));
}
