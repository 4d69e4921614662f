#include "runtime/record/symbol.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/system/arena.h"
#include "runtime/system/lock.h"
#include "runtime/system/map.h"
#include "runtime/system/module.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

static bool fits(size_t offset, size_t size, size_t total)
{
    return offset <= total && size <= total - offset;
}

typedef void routine_visitor(uintptr_t offset, const char *name, void *data);

static void visit_image(const char *image, size_t size, routine_visitor *visit, void *data)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)image;
    if (size < sizeof *header || !fits(header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr)), size))
        return;
    const ElfW(Shdr) *sections = (const ElfW(Shdr) *)(image + header->e_shoff);
    for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
        if ((table->sh_type != SHT_SYMTAB && table->sh_type != SHT_DYNSYM) ||
            table->sh_link >= header->e_shnum || !fits(table->sh_offset, table->sh_size, size))
            continue;
        const ElfW(Shdr) *strings = &sections[table->sh_link];
        const ElfW(Sym) *symbols = (const ElfW(Sym) *)(image + table->sh_offset);
        for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
            if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && symbols[i].st_shndx != SHN_UNDEF &&
                fits(strings->sh_offset, symbols[i].st_name, size))
                visit(symbols[i].st_value, image + strings->sh_offset + symbols[i].st_name, data);
    }
}

static void visit_routines(const char *path, bool keeps_names, routine_visitor *visit, void *data)
{
    int descriptor = profrt_open(*path ? path : "/proc/self/exe", O_RDONLY);
    if (descriptor < 0)
        return;
    struct stat status;
    long image = fstat(descriptor, &status) ? -1
                                            : syscall(SYS_mmap, NULL, status.st_size, PROT_READ,
                                                      MAP_PRIVATE, descriptor, 0L);
    if (image != -1)
        visit_image((const char *)image, (size_t)status.st_size, visit, data);
    if (image != -1 && !keeps_names)
        syscall(SYS_munmap, image, status.st_size);
    profrt_close(descriptor);
}

static void add_name(uintptr_t offset, const char *name, void *names)
{
    if (!profrt_map_find(names, site_finish_key(offset)))
        profrt_map_add(names, site_finish_key(offset), (char *)name);
}

static const struct prof_map *names_in(const char *path)
{
    static struct prof_map modules;
    struct prof_map *names = profrt_map_find(&modules, text_key(path));
    if (names || !(names = profrt_allocate(sizeof *names)))
        return names;
    profrt_map_add(&modules, text_key(path), names);
    visit_routines(path, true, add_name, names);
    return names;
}

struct wanted_routine {
    const char *name;
    uintptr_t offset;
};

static void note_if_wanted(uintptr_t offset, const char *name, void *data)
{
    struct wanted_routine *wanted = data;
    if (!strcmp(name, wanted->name))
        wanted->offset = offset;
}

void *profrt_routine_beside(const void *address, const char *name)
{
    struct prof_place place = profrt_place_of(address);
    struct wanted_routine wanted = {name, 0};
    if (place.module)
        visit_routines(place.module, false, note_if_wanted, &wanted);
    return wanted.offset ? (char *)address - place.offset + wanted.offset : NULL;
}

struct prof_region *profrt_region_at_address(const void *address)
{
    struct prof_place place = profrt_place_of(address);
    const char *module = place.module ? place.module : "";
    profrt_lock();
    const struct prof_map *names = place.module ? names_in(module) : NULL;
    const char *name = names ? profrt_map_find(names, site_finish_key(place.offset)) : NULL;
    profrt_unlock();
    char number[32];
    return profrt_region(KIND_ROUTINE,
                         name ? name : profrt_format(number, sizeof number, "0x%lx", place.offset),
                         module, 0, 0);
}
