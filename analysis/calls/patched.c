#include "analysis/calls/patched.h"

static const char attachment_key;

void attach_patched(struct run *run, const struct patched *patched)
{
    run_attach(run, &attachment_key, patched);
}

const struct patched *patched_of(const struct run *run)
{
    return run_attachment(run, &attachment_key);
}

const char *patched_binary(const struct run *run, uint32_t region)
{
    const struct patched *patched = patched_of(run);
    uint32_t at = patched ? index_find(&patched->library_by_region, hash_number(1, region)) : NONE;
    return at == NONE ? NULL : patched->libraries.items[at].module.path;
}

uint32_t patched_function_at(const struct run *run, struct code_module module, uint64_t offset,
                             const struct code_frame *frame)
{
    const struct patched *patched = patched_of(run);
    for (size_t i = 0; patched && i < patched->libraries.count; i++) {
        const struct patched_library *library = &patched->libraries.items[i];
        bool is_it = *module.build_id
                         ? !strcmp(module.build_id, library->module.build_id)
                         : !strcmp(basename(module.path), basename(library->module.path));
        if (!is_it)
            continue;
        const struct range *found = ranges_find(&library->functions, offset);
        uint32_t region = found ? (uint32_t)found->value
                                : index_find(&library->region_by_frame, patched_frame_key(frame));
        if (region != NONE)
            return region;
    }
    return NONE;
}
