#include "runtime/system/elf_file.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include "runtime/format/own_io.h"
#include "runtime/format/pages.h"
#include "runtime/system/system.h"

enum {
    LONGEST_NAME = 32
};

static bool read_at(int file, void *bytes, size_t size, size_t offset)
{
    return own_read_at(file, bytes, size, offset) == (long)size;
}

static bool find_section(int file, const char *name, ElfW(Shdr) * section)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) names;
    if (!read_at(file, &header, sizeof header, 0) ||
        !read_at(file, &names, sizeof names, header.e_shoff + header.e_shstrndx * sizeof names))
        return false;
    /* Sections that are not loaded come last. */
    for (size_t i = header.e_shnum; i--;) {
        char its_name[LONGEST_NAME];
        size_t size = strlen(name) + 1;
        if (!read_at(file, section, sizeof *section, header.e_shoff + i * sizeof *section))
            return false;
        if (section->sh_type != SHT_NOBITS && size <= sizeof its_name &&
            read_at(file, its_name, size, names.sh_offset + section->sh_name) &&
            !memcmp(its_name, name, size))
            return true;
    }
    return false;
}

const void *profrt_map_section(const char *path, const char *name, size_t *size)
{
    int file = profrt_open(path, O_RDONLY);
    if (file < 0)
        return NULL;
    ElfW(Shdr) section;
    const char *bytes = NULL;
    if (find_section(file, name, &section)) {
        size_t lead = section.sh_offset % getauxval(AT_PAGESZ);
        long mapping = syscall(SYS_mmap, NULL, lead + section.sh_size, PROT_READ, MAP_PRIVATE, file,
                               section.sh_offset - lead);
        bytes = mapping == -1 ? NULL : (const char *)mapping + lead;
        *size = section.sh_size;
    }
    profrt_close(file);
    return bytes;
}
