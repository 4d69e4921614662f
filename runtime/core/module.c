#include "runtime/core/module.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/system.h"
#include "runtime/core/text.h"
#include "runtime/core/thread.h"

enum {
    LONGEST_BUILD_ID = 64
};

struct search {
    uintptr_t address, bias, start, end;
    const char *name;
    char build_id[2 * LONGEST_BUILD_ID + 1];
};

static void read_build_id(const unsigned char *notes, const ElfW(Phdr) * segment, char *text)
{
    size_t padding = segment->p_align == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
        size_t content = (at + sizeof *note + note->n_namesz + padding) & ~padding;
        at = (content + note->n_descsz + padding) & ~padding;
        if (at <= segment->p_memsz && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
            !memcmp(note + 1, "GNU", 4) && note->n_descsz <= LONGEST_BUILD_ID)
            for (size_t i = 0; i < note->n_descsz; i++)
                profrt_format(text + 2 * i, 3, "%02x", notes[content + i]);
    }
}

static int find_holder(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    const ElfW(Phdr) *end = module->dlpi_phdr + module->dlpi_phnum;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < end; segment++)
        if (segment->p_type == PT_LOAD &&
            search->address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            search->name = module->dlpi_name;
    if (!search->name)
        return 0;
    search->bias = module->dlpi_addr;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < end; segment++) {
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_NOTE)
            read_build_id((const unsigned char *)start, segment, search->build_id);
        if (segment->p_type == PT_LOAD) {
            search->start = search->end ? search->start : start;
            search->end = start + segment->p_memsz;
        }
    }
    return 1;
}

/* The loader's name is "" for the executable, and may be relative for a library. */
static const char *absolute_path(const char *name)
{
    static char path[PATH_MAX]; /* under the lock; a thread's stack may be small */
    ssize_t length = -1;
    if (!*name) {
        length = readlink("/proc/self/exe", path, sizeof path);
    } else if (*name != '/') {
        int descriptor = profrt_open(name, O_PATH);
        char link[32];
        profrt_format(link, sizeof link, "/proc/self/fd/%d", descriptor);
        length = readlink(link, path, sizeof path);
        if (descriptor >= 0)
            profrt_close(descriptor);
    }
    return length > 0 ? profrt_copy_text(path, (size_t)length)
                      : profrt_copy_text(name, strlen(name));
}

static const struct prof_module *record_of(const struct search *search)
{
    static struct prof_map known;
    uint64_t key =
        profrt_pair_key(text_key(search->name) ^ text_key(search->build_id) >> 1, search->bias);
    struct prof_module *module = profrt_map_find(&known, key);
    if (module || !(module = profrt_allocate(sizeof *module)))
        return module;
    *module =
        (struct prof_module){.bias = search->bias, .start = search->start, .end = search->end};
    module->path = absolute_path(search->name);
    module->build_id = profrt_copy_text(search->build_id, strlen(search->build_id));
    return module->path && module->build_id && profrt_map_add(&known, key, module) ? module : NULL;
}

const struct prof_module *profrt_module_at(const void *address)
{
    struct search search = {.address = (uintptr_t)address};
    if (!dl_iterate_phdr(find_holder, &search))
        return NULL;
    profrt_lock();
    const struct prof_module *module = record_of(&search);
    profrt_unlock();
    return module;
}

struct prof_place profrt_place_of(const void *address)
{
    struct search search = {.address = (uintptr_t)address};
    dl_iterate_phdr(find_holder, &search);
    return (struct prof_place){search.name, search.address - search.bias};
}
