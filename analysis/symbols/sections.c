#include "analysis/symbols/sections.h"

#include <fcntl.h>
#include <unistd.h>

#include "config.h"
#include "instrumentor/support/files.h"
#include "instrumentor/support/strings.h"

#if HAVE_ZSTD
#include <zstd.h>
#endif

enum {
    COMPRESSED_BY_ZSTD = 2 /* ELFCOMPRESS_ZSTD, which older headers lack */
};

static const char *name_of(Elf *elf, Elf_Scn *section)
{
    size_t names = 0;
    GElf_Shdr header;
    elf_getshdrstrndx(elf, &names);
    return (gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL) ?: "";
}

Elf_Scn *section_named(Elf *elf, const char *name)
{
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(elf, section)) && strcmp(name_of(elf, section), name) != 0)
        continue;
    return section;
}

static bool is_packed_by_zstd(Elf_Scn *section, GElf_Chdr *packing)
{
    return gelf_getchdr(section, packing) && packing->ch_type == COMPRESSED_BY_ZSTD;
}

static struct cursor unpack_zstd(const char *packed, size_t packed_size, size_t size)
{
#if HAVE_ZSTD
    void *bytes = malloc(size);
    if (bytes && ZSTD_decompress(bytes, size, packed, packed_size) == size)
        return cursor_over(bytes, size);
    free(bytes);
#endif
    (void)packed, (void)packed_size, (void)size;
    return (struct cursor){0};
}

struct cursor section_content(Elf *elf, Elf_Scn *section)
{
    GElf_Chdr packing;
    bool is_zstd = section && is_packed_by_zstd(section, &packing);
    if (section && !is_zstd)
        elf_compress(section, 0, 0);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    if (!data || !data->d_buf)
        return (struct cursor){0};
    size_t header_size = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    return is_zstd ? unpack_zstd((char *)data->d_buf + header_size, data->d_size - header_size,
                                 packing.ch_size)
                   : cursor_over(data->d_buf, data->d_size);
}

static Elf_Scn *add_section(Elf *elf, size_t name, unsigned type, struct cursor content)
{
    Elf_Scn *section = must(elf_newscn(elf));
    Elf_Data *data = must(elf_newdata(section));
    data->d_buf = (void *)content.next;
    data->d_size = cursor_left(&content);
    gelf_update_shdr(
        section,
        &(GElf_Shdr){.sh_name = (GElf_Word)name, .sh_type = type, .sh_size = data->d_size});
    return section;
}

Dwarf *dwarf_of_sections(Elf *model, const struct named_section *sections, size_t count)
{
    /* libelf builds a file only for a descriptor, though this one is never written. */
    static int nowhere = -1;
    if (nowhere < 0)
        nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    GElf_Ehdr header;
    Elf *elf = elf_begin(nowhere, ELF_C_WRITE, NULL);
    if (!elf || !gelf_getehdr(model, &header) || !gelf_newehdr(elf, gelf_getclass(model)))
        return NULL;
    char *names;
    size_t size;
    FILE *out = must(open_memstream(&names, &size));
    fputc('\0', out);
    for (size_t i = 0; i < count; i++) {
        if (!cursor_left(&sections[i].content))
            continue;
        add_section(elf, (size_t)ftell(out), SHT_PROGBITS, sections[i].content);
        fprintf(out, "%s%c", sections[i].name, '\0');
    }
    fclose(out);
    header.e_shstrndx =
        (GElf_Half)elf_ndxscn(add_section(elf, 0, SHT_STRTAB, cursor_over(names, size)));
    header.e_phnum = 0;
    gelf_update_ehdr(elf, &header);
    return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
}

Dwarf *dwarf_unpacked(Elf *elf)
{
    bool has_zstd = false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        has_zstd |= is_packed_by_zstd(section, &(GElf_Chdr){0});
    if (!has_zstd)
        return NULL;
    LIST_OF(struct named_section) sections = {0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name = name_of(elf, section);
        if (after_any(name, ".debug_ .gnu_debugaltlink") &&
            !after_any(name, ".debug_loc .debug_mac"))
            APPEND(sections, (struct named_section){name, section_content(elf, section)});
    }
    Dwarf *dwarf = dwarf_of_sections(elf, sections.items, sections.count);
    free(sections.items);
    return dwarf;
}

Elf *open_elf(const char *path)
{
    int file = is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return NULL;
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP_PRIVATE, NULL);
    bool is_elf = elf_kind(elf) == ELF_K_ELF && !elf_cntl(elf, ELF_C_FDREAD);
    close(file);
    if (!is_elf)
        elf_end(elf);
    return is_elf ? elf : NULL;
}

bool section_holds(Elf_Scn *section, uint64_t offset, GElf_Shdr *header)
{
    return gelf_getshdr(section, header) && header->sh_flags & SHF_ALLOC &&
           header->sh_type != SHT_NOBITS && offset - header->sh_addr < header->sh_size;
}

struct cursor bytes_at_address(Elf *elf, uint64_t offset)
{
    GElf_Shdr header = {0};
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(elf, section)) && !section_holds(section, offset, &header))
        continue;
    struct cursor bytes = section_content(elf, section);
    if (offset - header.sh_addr >= cursor_left(&bytes))
        return (struct cursor){0};
    bytes.next += offset - header.sh_addr;
    return bytes;
}
