#include "runtime/record/counted_modules.h"

#include "runtime/probe/counts.h"
#include "runtime/probe/site.h"
#include "runtime/system/arena.h"
#include "runtime/system/elf_file.h"
#include "runtime/system/loaded_elf.h"
#include "runtime/system/lock.h"
#include "runtime/system/map.h"

struct count_set *_Atomic profrt_count_sets;
struct counted_module *_Atomic profrt_counted_modules;

void profrt_note_counted_module(const struct prof_module *module)
{
    struct counted_module *entry = profrt_counted_modules;
    while (entry && entry->module != module)
        entry = entry->next;
    if (entry || !(entry = profrt_allocate(sizeof *entry)))
        return;
    *entry = (struct counted_module){profrt_counted_modules, module};
    profrt_counted_modules = entry;
}

static bool has_tags(const __prof_count *words, size_t size)
{
    while (size && !is_count_tag(words[size - 1]))
        size--;
    return size;
}

/* The descriptors are mapped now, since the file may be replaced while the program runs. */
static struct count_set *add_set(struct count_set wanted)
{
    struct count_set *set = profrt_allocate(sizeof *set);
    if (!set)
        return NULL;
    *set = wanted;
    if (has_tags(set->tags, set->size)) {
        size_t size = 0;
        set->descriptors = profrt_map_section(set->module->path, SITE_COUNTED_SECTION, &size);
        set->descriptors_end = set->descriptors ? set->descriptors + size : NULL;
        profrt_note_counted_module(set->module);
    }
    set->next = profrt_count_sets;
    profrt_count_sets = set;
    return set;
}

static int find_thread_local_counts(struct dl_phdr_info *info, size_t size, void *offsets)
{
    (void)size;
    FOR_EACH_SEGMENT (segment, info) {
        const __prof_count *image = (const __prof_count *)(info->dlpi_addr + segment->p_vaddr);
        size_t words = segment->p_filesz / sizeof *image;
        if (segment->p_type != PT_TLS || segment->p_align < sizeof *image || !info->dlpi_tls_data ||
            !has_tags(image, words))
            continue;
        const struct prof_module *module = profrt_module_at(image);
        profrt_lock();
        if (module)
            add_set(
                (struct count_set){.module = module,
                                   .tags = image,
                                   .size = words,
                                   .address = (intptr_t)info->dlpi_tls_data - (intptr_t)offsets});
        profrt_unlock();
    }
    return 0;
}

void profrt_load_thread_local_counts(const void *offsets)
{
    dl_iterate_phdr(find_thread_local_counts, (void *)offsets);
}

static bool has_same_tags(const struct count_set *set, const __prof_count *words, size_t size)
{
    for (size_t i = 0; set->size == size && i < size; i++)
        if (is_count_tag(words[i]) && words[i] != set->tags[i])
            return false;
    return set->size == size;
}

const struct count_set *profrt_load_count_table(const struct prof_module *module,
                                                const struct __prof_table *table)
{
    static long numbers;
    __prof_count *start = profrt_table_edge(&table->__start);
    size_t size = (size_t)(profrt_table_edge(&table->__end) - start);
    struct count_set *set = NULL;
    FOR_EACH_COUNT_SET(known)
    {
        if (known->table == start)
            return NULL;
        /* A library that is loaded again and again must not use up the numbers. */
        if (known->is_table && !known->table && !strcmp(known->module->path, module->path) &&
            !strcmp(known->module->build_id, module->build_id) && has_same_tags(known, start, size))
            set = known;
    }
    int64_t *seen =
        set ? memset(set->seen, 0, size * sizeof *seen) : profrt_allocate(size * sizeof *seen);
    if (!set && seen)
        set = add_set((struct count_set){.module = module,
                                         .tags = start,
                                         .size = size,
                                         .is_table = true,
                                         .number = ++numbers < PROF_MOST_TABLES ? numbers : 0,
                                         .seen = seen});
    if (set) {
        set->table = start;
        set->address = (intptr_t)start;
    }
    return set;
}

void profrt_unload_count_table(struct count_set *set)
{
    if (set->tags == set->table) {
        __prof_count *copy = profrt_allocate(set->size * sizeof *copy);
        set->size = copy ? set->size : 0;
        set->tags = copy ? memcpy(copy, set->table, set->size * sizeof *copy) : NULL;
    }
    set->table = NULL;
}

const char *profrt_descriptor_of_tag(const struct count_set *set, int64_t tag)
{
    static struct prof_map descriptors;
    const char *found = profrt_map_find(&descriptors, (uint64_t)tag);
    /* The list is indexed only as far as it has been needed. */
    for (const char **next = (const char **)&set->descriptors;
         !found && *next < set->descriptors_end; *next += strlen(*next) + 1) {
        int64_t its_tag = count_tag(site_key(*next));
        profrt_map_keep(&descriptors, (uint64_t)its_tag, (void *)*next);
        found = its_tag == tag ? *next : NULL;
    }
    return found;
}
