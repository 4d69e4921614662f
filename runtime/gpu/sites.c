#include "runtime/gpu/sites.h"

#include <limits.h>
#include <string.h>

#include "runtime/format/constructs.h"
#include "runtime/format/gpu_sections.h"
#include "runtime/system/module.h"
#include "runtime/system/text.h"

static struct site {
    struct site *next;
    const struct prof_region *region;
    const struct prof_module *module;
    uintptr_t offset;
} * _Atomic sites;

static struct prof_map regions;

/* The name stands if the reader finds no better one. It is the same in every process. */
static struct prof_region *new_region(enum region_kind kind, const char *label,
                                      struct offload_place place, uint64_t key)
{
    char name[NAME_MAX + 64];
    const struct prof_module *module = place.address ? profrt_module_at(place.address) : NULL;
    uintptr_t offset = module ? (uintptr_t)place.address - module->bias : 0;
    if (place.line)
        label = profrt_format(name, sizeof name, "%s" CONSTRUCT_PLACE_MARK "%s:%u", label,
                              basename(place.file), place.line);
    else if (module)
        label = profrt_format(name, sizeof name, "%s" CONSTRUCT_PLACE_MARK "%s+0x%lx", label,
                              basename(module->path), offset);
    struct prof_region *region =
        profrt_region(kind, label, place.line ? place.file : "", place.line, place.line);
    struct site *site = region && module && !place.line ? profrt_allocate(sizeof *site) : NULL;
    if (site) {
        *site = (struct site){sites, region, module, offset};
        while (!atomic_compare_exchange_weak(&sites, &site->next, site))
            continue;
    }
    return region ? profrt_map_keep(&regions, key, region) : NULL;
}

struct prof_region *gpu_region_at(enum region_kind kind, const char *label,
                                  struct offload_place place)
{
    uint64_t key =
        profrt_pair_key((uintptr_t)label * KIND_COUNT + kind,
                        place.line ? text_key(place.file) + place.line : (uintptr_t)place.address);
    struct prof_region *region = profrt_map_find(&regions, key);
    if (LIKELY(region))
        return region;
    profrt_begin_work();
    region = new_region(kind, label, place, key);
    profrt_end_work();
    return region;
}

void gpu_encode_sites(struct prof_encoding *encoding)
{
    struct writer *out = encoding->out;
    size_t section = format_begin_section(out, SECTION_GPU_SITES);
    for (const struct site *site = sites; site; site = site->next) {
        FORMAT_PUT_NUMBERS(out, profrt_encoded_region(encoding, site->region), site->offset);
        format_put_text(out, site->module->path);
        format_put_text(out, site->module->build_id);
    }
    format_end_section(out, section);
}
