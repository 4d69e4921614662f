#include "runtime/calls/probed.h"

#include <ctype.h>

#include "runtime/format/site_text.h"
#include "runtime/probe/fortran.h"
#include "runtime/system/elf_file.h"
#include "runtime/system/map.h"

static struct prof_map stems;

static uint64_t key_of(const struct prof_module *module, const struct source_name *name)
{
    return profrt_pair_key((uintptr_t)module, text_key(name->stem));
}

static void add_name(const struct prof_module *module, const char *text, const char *end)
{
    static struct source_name name;
    if (end - text >= LONGEST_NAME)
        return;
    *(char *)mempcpy(name.text, text, (size_t)(end - text)) = '\0';
    find_stem(&name);
    profrt_map_keep(&stems, key_of(module, &name), &stems);
}

/* Is it the first of the separators around a descriptor's two line numbers? */
static bool starts_lines(const char *at, const char *end, const char *separator)
{
    size_t length = strlen(separator);
    for (int i = 0; i < 2; i++) {
        const char *digits = at += length;
        while (at < end && isdigit((unsigned char)*at))
            at++;
        if (at == digits || (size_t)(end - at) < length || memcmp(at, separator, length) != 0)
            return false;
    }
    return true;
}

/* Fortran's constants have no terminator, so a descriptor may follow any other text. */
static void scan(const struct prof_module *module, const char *start, size_t size, bool is_fortran)
{
    const char *separator = is_fortran ? "%09" : "\t", *end = start + size;
    for (const char *at = start;
         (at = memmem(at, (size_t)(end - at), separator, strlen(separator))); at++) {
        if (!starts_lines(at, end, separator))
            continue;
        const char *first = at;
        while (first > start && (unsigned char)first[-1] >= ' ' &&
               !(is_fortran && first[-1] == FORTRAN_SITE_END))
            first--;
        for (bool is_sure = *first == 'r'; first < at; first = is_sure ? at : first + 1)
            if (*first == 'r')
                add_name(module, first + 1, at);
    }
}

void note_probed_routines(const struct library *library, const struct prof_module *module)
{
    if (!profrt_module_has_probes(&library->info))
        return;
    FOR_EACH_SEGMENT (segment, &library->info)
        for (int is_fortran = 0; is_fortran < 2; is_fortran++)
            if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R)
                scan(module, (const char *)(library->info.dlpi_addr + segment->p_vaddr),
                     segment->p_filesz, is_fortran);
    size_t size;
    const char *counted = profrt_map_section(module->path, SITE_COUNTED_SECTION, &size);
    if (counted)
        scan(module, counted, size, false);
}

bool has_probe(const struct prof_module *module, const struct source_name *name)
{
    return stems.count && profrt_map_find(&stems, key_of(module, name));
}
