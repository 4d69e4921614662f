#include "runtime/openmp/sites.h"

#include "runtime/system/text.h"

struct omp_site *_Atomic profomp_sites;
bool profomp_is_reported;

static struct omp_site *_Atomic *tail = &profomp_sites;
static struct prof_map by_key;

/* The name stands if the reader finds no better one. It is the same in every process. */
static struct prof_region *name_site(const struct omp_site *site, enum construct construct)
{
    const char *label = construct_label(construct);
    char name[320];
    if (site->module)
        label = profrt_format(name, sizeof name, "%s" CONSTRUCT_PLACE_MARK "%s+0x%lx", label,
                              basename(site->module->path),
                              (uintptr_t)site->address - site->module->bias);
    return profrt_named_region(construct_kind(construct), label);
}

static const struct omp_site *add_site(uint64_t key, const struct prof_node *parent,
                                       enum construct construct, const void *address)
{
    while (parent && parent->region->kind != KIND_ROUTINE &&
           !profomp_node_is(parent, OMP_PARALLEL) && !profomp_node_is(parent, OMP_TASK))
        parent = parent->parent;
    struct omp_site wanted = {.address = address,
                              .module = address ? profrt_module_at(address) : NULL,
                              .outer = parent ? parent->region : NULL};
    profrt_lock();
    struct omp_site *site = profrt_map_find(&by_key, key);
    if (!site && (wanted.region = name_site(&wanted, construct)) &&
        (site = profrt_allocate(sizeof *site))) {
        *site = wanted;
        *tail = site;
        tail = &site->next;
        profrt_map_add(&by_key, key, site);
    }
    profrt_unlock();
    return site;
}

/* Kokkos's kernels share a few constructs. So a kernel stands for its own, and names its waits. */
static struct prof_node *child_of_kernel(struct prof_node *kernel, enum construct construct,
                                         const void *address)
{
    if (construct_kind(construct) == KIND_OPENMP)
        return NULL;
    char name[320];
    profrt_format(name, sizeof name, "%s" CONSTRUCT_PLACE_MARK "%s", construct_label(construct),
                  kernel->region->name);
    struct prof_region *wait = profrt_named_region(KIND_WAIT, name);
    return wait ? profrt_tree_child(kernel, profomp_site_key(construct, address), wait) : NULL;
}

struct prof_node *profomp_new_child(struct prof_node *parent, enum construct construct,
                                    const void *address)
{
    if (parent->region->kind == KIND_KOKKOS)
        return child_of_kernel(parent, construct, address);
    uint64_t key = profomp_site_key(construct, address);
    const struct omp_site *site = profrt_map_find(&by_key, key);
    if (!site) {
        profrt_begin_work();
        site = add_site(key, parent, construct, address);
        profrt_end_work();
    }
    return site && !site->region->excluded ? profrt_tree_child(parent, key, site->region) : NULL;
}
