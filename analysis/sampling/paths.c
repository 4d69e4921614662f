#include "analysis/sampling/paths.h"

static uint64_t key_of(const struct node *node)
{
    return hash_number(hash_number(hash_number(1, node->parent), node->caller), node->region);
}

struct paths paths_new(const struct run *run, struct profile *profile)
{
    return (struct paths){run, samples_of_run(run), profile,
                          .last_path_of_region = NEW_ARRAY(uint32_t, run->regions.count)};
}

void paths_free(struct paths *paths)
{
    free(paths->last_path_of_region);
    index_free(&paths->child_by_key);
}

void begin_path(struct paths *paths)
{
    paths->path++;
}

void pass_through(struct paths *paths, uint32_t node)
{
    paths->last_path_of_region[paths->profile->nodes.items[node].region] = paths->path;
}

uint32_t descend(struct paths *paths, uint32_t parent, uint32_t region, uint32_t flags)
{
    struct profile *profile = paths->profile;
    if (!paths->child_by_key.count)
        FOR_EACH (node, profile->nodes)
            index_add(&paths->child_by_key, key_of(node), (size_t)(node - profile->nodes.items));
    const struct node *from = &profile->nodes.items[parent];
    struct node node = {.region = region, .parent = parent, .caller = from->region, .flags = flags};
    if (paths->last_path_of_region[region] == paths->path) {
        node.flags |= NODE_RECURSIVE;
        if (from->flags & NODE_RECURSIVE)
            node.parent = from->parent;
    }
    paths->last_path_of_region[region] = paths->path;
    uint32_t child = index_add(&paths->child_by_key, key_of(&node), profile->nodes.count);
    return child == profile->nodes.count ? profile_add_node(profile, node) : child;
}

void move_amount(struct paths *paths, uint32_t from, uint32_t to, uint32_t metric, double amount)
{
    if (from == to)
        return;
    struct amount *source = &node_amounts(paths->profile, from)[metric];
    node_amounts(paths->profile, to)[metric].exclusive += amount;
    source->exclusive = source->exclusive - amount > 1e-12 ? source->exclusive - amount : 0;
}
