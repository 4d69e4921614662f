#include "analysis/exporters/stacks.h"

bool next_stack(struct stacks *stacks)
{
    const struct profile *profile = stacks->profile;
    stacks->regions.count = 0;
    if (!profile->nodes.count && stacks->position < profile->rows.count) {
        const struct row *row = &profile->rows.items[stacks->position++];
        APPEND(stacks->regions, row->region);
        stacks->calls = row->calls;
        stacks->amounts = row_amounts(profile, row);
        return true;
    }
    while (stacks->position < profile->nodes.count) {
        uint32_t node = (uint32_t)stacks->position++;
        stacks->calls = profile->nodes.items[node].calls;
        stacks->amounts = node_amounts(profile, node);
        if (!stacks->calls && stacks->amounts[0].exclusive == 0)
            continue;
        do {
            APPEND(stacks->regions, profile->nodes.items[node].region);
            node = profile->nodes.items[node].parent;
        } while (node && node != NONE);
        return true;
    }
    free(stacks->regions.items);
    return false;
}
