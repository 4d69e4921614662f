#include "runtime/system/module.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "runtime/system/arena.h"
#include "runtime/system/loaded_elf.h"
#include "runtime/system/lock.h"
#include "runtime/system/map.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

struct search {
    uintptr_t address, bias, start, end;
    const char *name;
    char build_id[BUILD_ID_TEXT_SIZE];
};

static int find_holder(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    FOR_EACH_SEGMENT (segment, module)
        if (segment->p_type == PT_LOAD &&
            search->address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            search->name = module->dlpi_name;
    if (!search->name)
        return 0;
    search->bias = module->dlpi_addr;
    FOR_EACH_SEGMENT (segment, module) {
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_NOTE)
            profrt_read_build_id((const void *)start, segment->p_memsz, segment->p_align,
                                 search->build_id);
        if (segment->p_type == PT_LOAD) {
            search->start = search->end ? search->start : start;
            search->end = start + segment->p_memsz;
        }
    }
    return 1;
}

/* The loader's name is "" for the executable. A library's may be relative or a link, and must agree
   with the kernel's, by which samples know it. */
static const char *absolute_path(const char *name)
{
    static char path[PATH_MAX]; /* under the lock; a thread's stack may be small */
    ssize_t length = -1;
    if (!*name) {
        length = readlink("/proc/self/exe", path, sizeof path);
    } else {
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
