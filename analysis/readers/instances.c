/* The instances of a C++ template share one count. So once any of their calls was only counted,
   nobody knows whose it was, and they become one routine. */
#include "analysis/calls/patched.h"
#include "analysis/readers/open.h"
#include "analysis/symbols/cxx_names.h"

/* The caller frees it. NULL unless the region is a probed C++ routine. */
static char *template_name(const struct region *region)
{
    return region->kind == KIND_ROUTINE && region->line && strchr(region->name, '(')
               ? without_template_arguments(region->name)
               : NULL;
}

/* A patched instance has a count of its own. */
static uint64_t template_key(const struct run *run, uint32_t number)
{
    const struct region *region = &run->regions.items[number];
    char *name = patched_binary(run, number) ? NULL : template_name(region);
    uint64_t key = name ? hash_text(hash_text(region->line, name), region->file) : 0;
    free(name);
    return key;
}

static void find_counted(const struct process *process, bool *is_counted)
{
    for (const struct section *section = NULL;
         (section = process_section(process, SECTION_UNTIMED, section));) {
        struct cursor in = section->content;
        cursor_number(&in);
        while (cursor_number(&in))
            cursor_number(&in);
        while (cursor_left(&in)) {
            uint32_t region = read_region(&in, process);
            if (cursor_number(&in) && region != NONE)
                is_counted[region] = true;
        }
    }
}

static void merge_counted_instances(struct run *run)
{
    bool has_any = false;
    FOR_EACH (region, run->regions)
        has_any |= region->kind == KIND_ROUTINE && strchr(region->name, '<');
    if (!has_any)
        return;
    size_t count = run->regions.count;
    bool *is_counted = NEW_ARRAY(bool, count);
    FOR_EACH (process, run->processes)
        find_counted(process, is_counted);
    struct index counted = {0}, replacements = {0};
    for (uint32_t i = 0; i < count; i++)
        if (is_counted[i] && template_key(run, i))
            index_add(&counted, template_key(run, i), 0);
    for (uint32_t i = 0; counted.count && i < count; i++) {
        struct region template = run->regions.items[i];
        uint64_t key = template_key(run, i);
        if (!key || index_find(&counted, key) == NONE)
            continue;
        template.name = run_own(run, template_name(&template));
        uint32_t whole = run_add_region(run, template);
        if (whole != i) {
            index_add(&replacements, i, whole);
            /* Samples must not find it. */
            run->regions.items[i] = (struct region){.kind = KIND_EVENT, .name = "", .file = ""};
        }
    }
    run_replace_regions(run, &replacements);
    index_free(&counted);
    index_free(&replacements);
    free(is_counted);
}

static const struct model_extension instances = {.run_opened = merge_counted_instances};
REGISTER(model_extension, instances);
