#include "runtime/calls/library.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>

#include "runtime/format/own_io.h"
#include "runtime/format/pages.h"
#include "runtime/format/scan.h"
#include "runtime/format/search.h"
#include "runtime/interpose/rebind.h"
#include "runtime/system/elf_file.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

#define VARIANT_CONVENTION 0x80 /* STO_AARCH64_VARIANT_PCS */

size_t library_extent(const struct library *library, const void *address, unsigned flags)
{
    FOR_EACH_SEGMENT (segment, &library->info) {
        uintptr_t offset = (uintptr_t)address - library->info.dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags &&
            offset < segment->p_filesz)
            return segment->p_filesz - offset;
    }
    return 0;
}

static void note_language(struct library *library, const char *name, bool is_defined)
{
    /* Go, V8, HotSpot, Mono, OCaml and GHC. */
    static const char *const runtimes[] = {"_cgo_topofstack",    "_ZN2v87Isolate10GetCurrentEv",
                                           "JVM_GetCallerClass", "mono_jit_init",
                                           "caml_program",       "stg_returnToSched"};
    if (*name == '_' && name[1] != 'Z')
        library->is_fortran |=
            scan_has_prefix(name, "_gfortran_") || scan_has_prefix(name, "_FortranA");
    for (size_t i = 0; is_defined && i < sizeof runtimes / sizeof *runtimes; i++)
        library->walks_own_stack |= *name == *runtimes[i] && !strcmp(name, runtimes[i]);
}

static void add_symbols(struct library *library, ElfW(Sym) * table, size_t count, const char *names,
                        size_t names_size, bool is_dynamic)
{
    const char *source = NULL;
    for (ElfW(Sym) *entry = table; entry < table + count; entry++) {
        if (entry->st_name >= names_size)
            continue;
        const char *name = names + entry->st_name;
        unsigned type = ELF64_ST_TYPE(entry->st_info);
        source = type == STT_FILE ? name : source;
        note_language(library, name, entry->st_shndx != SHN_UNDEF);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || entry->st_shndx == SHN_UNDEF)
            continue;
        struct symbol symbol = {
            .code = (const uint8_t *)(library->info.dlpi_addr + entry->st_value),
            .size = entry->st_size,
            .name = name,
            .source =
                ELF64_ST_BIND(entry->st_info) == STB_LOCAL && source && *source ? source : NULL,
            .dynamic = is_dynamic ? entry : NULL,
            .is_indirect = type == STT_GNU_IFUNC,
            .has_vector_convention = entry->st_other & VARIANT_CONVENTION};
        format_put_bytes(&library->storage, &symbol, sizeof symbol);
    }
}

/* Not so if it has been replaced, or if the program was started by naming the dynamic linker. */
static bool is_loaded_from(const struct dl_phdr_info *info, const char *path)
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    int file = profrt_open(path, O_RDONLY);
    if (file < 0)
        return false;
    bool is_same = own_read_at(file, &header, sizeof header, 0) == sizeof header;
    for (size_t i = 0; is_same && i < info->dlpi_phnum; i++)
        is_same = own_read_at(file, &segment, sizeof segment,
                              header.e_phoff + i * sizeof segment) == sizeof segment &&
                  !memcmp(&segment, &info->dlpi_phdr[i], sizeof segment);
    profrt_close(file);
    return is_same;
}

static void unmap_table(struct mapped_table table)
{
    size_t lead = (uintptr_t)table.bytes % (size_t)getpagesize();
    if (table.bytes)
        pages_free((char *)table.bytes - lead, table.size + lead);
}

static bool map_symbol_table(struct library *library, const char *path)
{
    library->entries.bytes = profrt_map_section(path, ".symtab", &library->entries.size);
    if (library->entries.bytes)
        library->names.bytes = profrt_map_section(path, ".strtab", &library->names.size);
    return library->entries.bytes;
}

static void map_if_of_build(struct library *library, const char *path, const char *id)
{
    char its_id[BUILD_ID_TEXT_SIZE] = "";
    struct mapped_table note = {0};
    if ((note.bytes = profrt_map_section(path, ".note.gnu.build-id", &note.size)))
        profrt_read_build_id(note.bytes, note.size, sizeof(ElfW(Word)), its_id);
    unmap_table(note);
    if (!strcmp(id, its_id))
        map_symbol_table(library, path);
}

/* A stripped file's local symbols may be installed apart from it, or lie beside it. */
static void map_local_symbols(struct library *library)
{
    static char real[PATH_MAX], separate[PATH_MAX];
    const char *path = *library->info.dlpi_name ? library->info.dlpi_name : "/proc/self/exe";
    if (is_loaded_from(&library->info, path) && map_symbol_table(library, path))
        return;
    char id[BUILD_ID_TEXT_SIZE] = "";
    FOR_EACH_SEGMENT (segment, &library->info)
        if (segment->p_type == PT_NOTE)
            profrt_read_build_id((const void *)(library->info.dlpi_addr + segment->p_vaddr),
                                 segment->p_memsz, segment->p_align, id);
    profrt_format(separate, sizeof separate, "/usr/lib/debug/.build-id/%.*s/%s.debug", 2, id,
                  id + 2);
    if (!*id || map_symbol_table(library, separate) || !realpath(path, real))
        return;
    struct mapped_table link = {0};
    if ((link.bytes = profrt_map_section(path, ".gnu_debuglink", &link.size)))
        map_if_of_build(library,
                        profrt_format(separate, sizeof separate, "%.*s%.*s",
                                      (int)(basename(real) - real), real, (int)link.size,
                                      (const char *)link.bytes),
                        id);
    unmap_table(link);
}

void library_open(struct library *library, const struct dl_phdr_info *info)
{
    *library = (struct library){.info = *info};
    size_t count;
    ElfW(Sym) *dynamic = profrt_dynamic_symbols(info, &count);
    add_symbols(library, dynamic, count, profrt_dynamic_address(info, DT_STRTAB),
                profrt_dynamic_number(info, DT_STRSZ), true);
    map_local_symbols(library);
    if (library->names.bytes)
        add_symbols(library, (ElfW(Sym) *)library->entries.bytes,
                    library->entries.size / sizeof *dynamic, library->names.bytes,
                    library->names.size, false);
    library->symbols = (struct symbol *)library->storage.bytes;
    library->count = library->storage.failed ? 0 : library->storage.size / sizeof(struct symbol);
}

void library_close(struct library *library)
{
    unmap_table(library->entries);
    unmap_table(library->names);
    format_writer_free(&library->storage);
}

/* Of a function's names, the one with the fewest underscores and letters comes first. */
static int by_address(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    if (a->code != b->code)
        return a->code < b->code ? -1 : 1;
    return (int)strspn(a->name, "_") - (int)strspn(b->name, "_")
               ?: (int)strlen(a->name) - (int)strlen(b->name) ?: strcmp(a->name, b->name);
}

void library_sort(struct library *library)
{
    qsort(library->symbols, library->count, sizeof *library->symbols, by_address);
    for (size_t first = 0, end = 0; first < library->count; first = end) {
        const uint8_t *code = library->symbols[first].code;
        size_t size = 0, extent = library_extent(library, code, PF_X);
        for (; end < library->count && library->symbols[end].code == code; end++)
            size = library->symbols[end].size > size ? library->symbols[end].size : size;
        if (!size)
            size = end < library->count ? (size_t)(library->symbols[end].code - code) : extent;
        for (size_t i = first; i < end; i++)
            library->symbols[i].size = size < extent ? size : extent;
    }
}

const struct symbol *library_symbol_before(const struct library *library, const uint8_t *address)
{
    size_t count = COUNT_WHILE(i, library->count, library->symbols[i].code <= address);
    return count ? &library->symbols[count - 1] : NULL;
}
