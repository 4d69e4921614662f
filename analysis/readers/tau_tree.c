/* A call tree from TAU's paths, which hold only their innermost frames. Each path is one node,
   with TAU's figures. It goes below the one path that can lead to it; where several can, or none,
   it goes below stand-ins at the top, whose callers are marked as unknown. */
#include "analysis/readers/tau.h"

#define BEING_PLACED (NONE - 1)

static uint64_t child_key(uint32_t parent, uint32_t region, uint32_t flags)
{
    return hash_number(hash_number(parent, region), flags & NODE_FOLDED);
}

static uint32_t child_node(struct tau_paths *paths, struct profile *profile, uint32_t parent,
                           uint32_t region, uint32_t flags)
{
    uint32_t node =
        index_add(&paths->children, child_key(parent, region, flags), profile->nodes.count);
    if (node == profile->nodes.count)
        profile_add_node(profile, (struct node){.region = region,
                                                .parent = parent,
                                                .caller = profile->nodes.items[parent].region,
                                                .flags = flags});
    return node;
}

static void add_figures(struct profile *profile, uint32_t node, uint64_t calls,
                        const struct amount *amounts)
{
    profile->nodes.items[node].calls += calls;
    for (size_t m = 0; m < profile->metric_count; m++) {
        node_amounts(profile, node)[m].exclusive += amounts[m].exclusive;
        node_amounts(profile, node)[m].inclusive += amounts[m].inclusive;
    }
}

static uint32_t innermost_region(const struct profile *profile, const struct tau_label *label)
{
    return label->throttled_region != NONE && !profile_find_row(profile, label->region)
               ? label->throttled_region
               : label->region;
}

static uint32_t add_stand_ins(const struct tau_labels *labels, const struct tau_label *label,
                              struct tau_paths *paths, struct profile *profile)
{
    const uint32_t *steps = labels->steps.items + label->first_step;
    uint32_t node = 0;
    for (uint32_t i = steps[0] == profile->nodes.items[0].region; i + 1 < label->depth; i++)
        node = child_node(paths, profile, node, steps[i], i ? 0 : NODE_FOLDED);
    return node;
}

/* For each path, the path that must have led to it, or NONE. */
static uint32_t *find_parents(const struct tau_paths *paths)
{
    struct index endings = {0};
    uint32_t *owners = NEW_ARRAY(uint32_t, 2 * paths->all.count);
    for (uint32_t i = 0; i < paths->all.count; i++) {
        const struct tau_label *label = paths->all.items[i].label;
        uint64_t keys[] = {label->whole, label->without_first};
        for (size_t k = 0; k < COUNT_OF(keys); k++) {
            size_t known = endings.count;
            uint32_t position = index_add(&endings, keys[k], known);
            owners[position] = position == known ? i : NONE;
        }
    }
    uint32_t *parents = NEW_ARRAY(uint32_t, paths->all.count);
    for (uint32_t i = 0; i < paths->all.count; i++) {
        uint32_t position = index_find(&endings, paths->all.items[i].label->without_last);
        parents[i] = position == NONE ? NONE : owners[position];
    }
    index_free(&endings);
    free(owners);
    return parents;
}

static void place_paths(const struct tau_labels *labels, struct tau_paths *paths,
                        struct profile *profile)
{
    uint32_t *parents = find_parents(paths);
    LIST_OF(uint32_t) waiting = {0};
    for (uint32_t first = 0; first < paths->all.count; first++) {
        for (uint32_t i = first; i != NONE && paths->all.items[i].node == NONE; i = parents[i]) {
            paths->all.items[i].node = BEING_PLACED;
            APPEND(waiting, i);
        }
        while (waiting.count) {
            uint32_t i = waiting.items[--waiting.count];
            struct tau_path *path = &paths->all.items[i];
            uint32_t parent = parents[i] == NONE ? BEING_PLACED : paths->all.items[parents[i]].node;
            if (parent == BEING_PLACED)
                parent = add_stand_ins(labels, path->label, paths, profile);
            path->node = child_node(paths, profile, parent, innermost_region(profile, path->label),
                                    path->label->is_recursive ? NODE_RECURSIVE : 0);
            add_figures(profile, path->node, path->calls,
                        paths->amounts.items + i * profile->metric_count);
        }
    }
    free(waiting.items);
    free(parents);
}

/* What no path accounts for, such as the top timer, so that the tree adds up to the rows. */
static void place_rest_of_rows(struct tau_paths *paths, struct profile *profile)
{
    size_t metric_count = profile->metric_count;
    uint64_t *placed_calls = NEW_ARRAY(uint64_t, profile->rows.count);
    struct amount *rest = NEW_ARRAY(struct amount, profile->rows.count * metric_count);
    for (size_t i = 0; i < profile->rows.count * metric_count; i++)
        rest[i] = profile->row_amounts.items[i];
    for (size_t i = 1; i < profile->nodes.count; i++) {
        const struct node *node = &profile->nodes.items[i];
        const struct row *row = profile_find_row(profile, node->region);
        size_t r = row ? (size_t)(row - profile->rows.items) : 0;
        placed_calls[r] += row ? node->calls : 0;
        for (size_t m = 0; row && m < metric_count; m++) {
            rest[r * metric_count + m].exclusive -= node_amounts(profile, i)[m].exclusive;
            if (!(node->flags & NODE_RECURSIVE))
                rest[r * metric_count + m].inclusive -= node_amounts(profile, i)[m].inclusive;
        }
    }
    for (size_t r = 0; r < profile->rows.count; r++) {
        const struct row *row = &profile->rows.items[r];
        if (row->calls <= placed_calls[r])
            continue;
        uint32_t node = row->region == profile->nodes.items[0].region
                            ? 0
                            : child_node(paths, profile, 0, row->region, NODE_FOLDED);
        add_figures(profile, node, row->calls - placed_calls[r], rest + r * metric_count);
    }
    free(placed_calls);
    free(rest);
}

void tau_build_tree(const struct run *run, const struct tau_labels *labels, struct tau_paths *paths,
                    struct profile *profile)
{
    struct node root = {.region = labels->stand_in_root, .parent = NONE, .caller = NONE};
    FOR_EACH (row, profile->rows)
        if (run->regions.items[row->region].kind == KIND_ROOT)
            root.region = row->region;
    profile_add_node(profile, root);
    place_paths(labels, paths, profile);
    place_rest_of_rows(paths, profile);
    /* A stand-in has no figures of its own, but holds those of its children. */
    for (size_t i = profile->nodes.count; --i;) {
        uint32_t parent = profile->nodes.items[i].parent;
        for (size_t m = 0; !profile->nodes.items[parent].calls && m < profile->metric_count; m++)
            node_amounts(profile, parent)[m].inclusive += node_amounts(profile, i)[m].inclusive;
    }
}

uint32_t tau_context_node(const struct tau_labels *labels, const struct tau_label *event,
                          struct tau_paths *paths, struct profile *profile)
{
    const uint32_t *steps = labels->steps.items + event->first_step;
    uint32_t node = 0;
    for (uint32_t i = steps[0] == profile->nodes.items[0].region; i < event->depth; i++)
        node = child_node(paths, profile, node, steps[i], 0);
    return node;
}
