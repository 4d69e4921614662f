#include "runtime/system/loaded_elf.h"

#include <string.h>

#include "runtime/format/scan.h"
#include "runtime/system/text.h"

static const ElfW(Dyn) * first_entry(const struct dl_phdr_info *module)
{
    FOR_EACH_SEGMENT (segment, module)
        if (segment->p_type == PT_DYNAMIC)
            return (const ElfW(Dyn) *)(module->dlpi_addr + segment->p_vaddr);
    return NULL;
}

const ElfW(Dyn) *
    profrt_dynamic_entry(const struct dl_phdr_info *module, long tag, const ElfW(Dyn) * after)
{
    for (const ElfW(Dyn) *entry = after ? after + 1 : first_entry(module);
         entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry;
    return NULL;
}

size_t profrt_dynamic_number(const struct dl_phdr_info *module, long tag)
{
    const ElfW(Dyn) *entry = profrt_dynamic_entry(module, tag, NULL);
    return entry ? entry->d_un.d_val : 0;
}

/* The loader makes these addresses absolute, unless the section is read-only. */
void *profrt_dynamic_address(const struct dl_phdr_info *module, long tag)
{
    uintptr_t value = profrt_dynamic_number(module, tag), bias = module->dlpi_addr;
    return (void *)(value && value < bias ? value + bias : value);
}

void profrt_read_build_id(const void *notes, size_t size, size_t alignment,
                          char text[BUILD_ID_TEXT_SIZE])
{
    const unsigned char *bytes = notes;
    size_t padding = alignment == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(bytes + at);
        size_t content = (at + sizeof *note + note->n_namesz + padding) & ~padding;
        at = (content + note->n_descsz + padding) & ~padding;
        if (at <= size && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
            !memcmp(note + 1, "GNU", 4) && note->n_descsz <= LONGEST_BUILD_ID)
            for (size_t i = 0; i < note->n_descsz; i++)
                profrt_format(text + 2 * i, 3, "%02x", bytes[content + i]);
    }
}

bool profrt_library_is_among(const char *path, const char *const *prefixes)
{
    while (*prefixes && !scan_has_prefix(basename(path), *prefixes))
        prefixes++;
    return *prefixes;
}

bool profrt_library_is_ours(const char *path)
{
    static const char *const names[] = {"libprof.so", "libprof-", NULL};
    return strstr(path, "/lib/prof/") || profrt_library_is_among(path, names);
}

static int is_among(struct dl_phdr_info *module, size_t size, void *prefixes)
{
    (void)size;
    return profrt_library_is_among(module->dlpi_name, prefixes);
}

bool profrt_has_library(const char *const *prefixes)
{
    return dl_iterate_phdr(is_among, (void *)prefixes);
}

struct wanted_constant {
    const char *address, *text;
};

/* Not memmem, since a sanitizer would object to the gaps that it leaves between constants. */
static bool is_text_at(const volatile char *start, size_t size, size_t at, const char *text)
{
    while (*text && at < size && start[at] == *text)
        at++, text++;
    return !*text;
}

static int find_constant(struct dl_phdr_info *module, size_t unused, void *data)
{
    (void)unused;
    const struct wanted_constant *wanted = data;
    FOR_EACH_SEGMENT (segment, module) {
        const char *start = (const char *)(module->dlpi_addr + segment->p_vaddr);
        size_t size = segment->p_filesz, at = (uintptr_t)wanted->address - (uintptr_t)start;
        if (segment->p_type != PT_LOAD || at >= size)
            continue;
        for (size_t distance = 0; distance <= at || at + distance < size; distance++)
            if (is_text_at(start, size, at + distance, wanted->text) ||
                is_text_at(start, size, at - distance, wanted->text))
                return true;
    }
    return false;
}

bool profrt_has_constant_beside(const void *address, const char *text)
{
    return dl_iterate_phdr(find_constant, &(struct wanted_constant){address, text});
}

/* The toolkit's own parts depend on the runtime too. */
bool profrt_module_has_probes(const struct dl_phdr_info *module)
{
    if (profrt_library_is_ours(module->dlpi_name))
        return false;
    const char *names = profrt_dynamic_address(module, DT_STRTAB);
    for (const ElfW(Dyn) *entry = NULL;
         names && (entry = profrt_dynamic_entry(module, DT_NEEDED, entry));)
        if (!strcmp(names + entry->d_un.d_val, "libprof.so"))
            return true;
    return false;
}

static int has_probes(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size, (void)data;
    return profrt_module_has_probes(module);
}

bool profrt_program_has_probes(void)
{
    return dl_iterate_phdr(has_probes, NULL);
}
