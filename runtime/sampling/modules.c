#include "runtime/sampling/modules.h"

#include <string.h>

#include "runtime/core/process.h"
#include "runtime/format/sample_sections.h"
#include "runtime/format/scan.h"
#include "runtime/system/arena.h"
#include "runtime/system/clock.h"
#include "runtime/system/mappings.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

enum {
    MOST_SEGMENTS = 64,
    FINGERPRINT_WORDS = 96,      /* reaches past the build id */
    PAUSE_AFTER_MISS = 50000000, /* nanoseconds: a wild address must not cost a search each time */
    WAIT = 100000,
    MOST_WAITS = 500, /* the searcher may be code that a signal has interrupted on this thread */
};

static struct module *_Atomic newest;
static atomic_flag searching = ATOMIC_FLAG_INIT;

/* These belong to whoever is searching. */
static struct prof_arena arena;
static int64_t next_search;
static const char *_Atomic jit_dump;

static uint64_t fingerprint_at(struct memory *memory, uintptr_t header)
{
    uint64_t buffer[FINGERPRINT_WORDS], hash = 1;
    const uint64_t *words = memory_view(memory, header, buffer, sizeof buffer);
    for (size_t i = 0; words && i < FINGERPRINT_WORDS; i++)
        hash = (hash << 5 | hash >> 59) * 0x9E3779B97F4A7C15U + words[i];
    return hash;
}

bool module_is_loaded(struct memory *memory, const struct module *module)
{
    return !module->header || fingerprint_at(memory, module->header) == module->fingerprint;
}

static void read_build_id(struct memory *memory, struct module *module, const ElfW(Phdr) * segment)
{
    static uint64_t buffer[512];
    size_t size = segment->p_memsz < sizeof buffer ? segment->p_memsz : sizeof buffer;
    if (memory_read(memory, module->bias + segment->p_vaddr, buffer, size))
        profrt_read_build_id(buffer, size, segment->p_align, module->build_id);
}

static bool read_headers(struct memory *memory, struct module *module,
                         const struct prof_mapping *code, uintptr_t header)
{
    static ElfW(Phdr) segments[MOST_SEGMENTS];
    ElfW(Ehdr) file;
    if (!memory_read(memory, header, &file, sizeof file) ||
        memcmp(file.e_ident, ELFMAG, SELFMAG) != 0 || file.e_phnum > MOST_SEGMENTS ||
        !memory_read(memory, header + file.e_phoff, segments, file.e_phnum * sizeof *segments))
        return false;
    const ElfW(Phdr) *end = segments + file.e_phnum;
    for (const ElfW(Phdr) *at = segments; at < end; at++)
        if (at->p_type == PT_LOAD && at->p_flags & PF_X &&
            at->p_offset < code->offset + (code->end - code->start) &&
            code->offset < at->p_offset + at->p_filesz)
            module->bias = code->start - code->offset + at->p_offset - at->p_vaddr;
    for (const ElfW(Phdr) *at = segments; at < end; at++) {
        if (at->p_type == PT_GNU_EH_FRAME)
            module->frame_table = module->bias + at->p_vaddr;
        else if (at->p_type == PT_NOTE)
            read_build_id(memory, module, at);
    }
    module->header = header;
    module->fingerprint = fingerprint_at(memory, header);
    return true;
}

static const struct module *add_module(struct memory *memory, const struct prof_mapping *code,
                                       uintptr_t header)
{
    struct module *older = newest;
    size_t length = strlen(code->path);
    struct module *module =
        older && older->number + 1 >= MOST_MODULES
            ? NULL
            : profrt_arena_allocate_from_kernel(&arena, sizeof *module + length + 1);
    if (!module)
        return NULL;
    module->older = older;
    module->number = older ? older->number + 1 : 0;
    module->start = code->start;
    module->end = code->end;
    if (!code->end || (header && read_headers(memory, module, code, header)))
        memcpy(module->path, code->path, length);
    module->wraps_mpi =
        profrt_library_is_ours(module->path) &&
        profrt_library_is_among(module->path,
                                (const char *[]){"libprof-mpi", "mpi.so", "shmem.so", NULL});
    newest = module;
    return module;
}

const struct module *module_numbered(uint32_t number)
{
    const struct module *module = newest;
    while (module->number != number)
        module = module->older;
    return module;
}

const struct module *module_add_named(const char *name)
{
    return add_module(NULL, &(struct prof_mapping){.path = name}, 0);
}

/* A runtime that writes a dump of its code maps the file, as a sign to profilers. */
static void notice_jit_dump(const struct prof_mapping *mapping)
{
    const char *name = strrchr(mapping->path, '/');
    if (jit_dump || !mapping->is_code || !name || !scan_has_prefix(name, JIT_DUMP_PREFIX) ||
        !strstr(name, JIT_DUMP_SUFFIX))
        return;
    size_t size = strlen(mapping->path) + 1;
    char *copy = profrt_arena_allocate_from_kernel(&arena, size);
    if (copy)
        jit_dump = memcpy(copy, mapping->path, size);
}

static const struct module *search_mappings(struct memory *memory, uintptr_t address)
{
    static struct prof_mapping_reader reader;
    if (!profrt_mappings_open(&reader))
        return NULL;
    const struct module *found = NULL;
    struct prof_mapping mapping, file_start = {0};
    /* Generated code is named by a dump, which may come later in the list. */
    while (!(found && found->header) && profrt_mappings_next(&reader, &mapping)) {
        notice_jit_dump(&mapping);
        if (!mapping.offset && (mapping.inode || !strcmp(mapping.path, "[vdso]")))
            file_start = mapping;
        if (mapping.is_code && address >= mapping.start && address < mapping.end)
            found = add_module(memory, &mapping,
                               *mapping.path && mapping.inode == file_start.inode ? file_start.start
                                                                                  : 0);
    }
    profrt_mappings_close(&reader);
    return found;
}

static const struct module *known_module_at(struct memory *memory, uintptr_t address)
{
    for (const struct module *module = newest; module; module = module->older)
        if (address >= module->start && address < module->end && module_is_loaded(memory, module))
            return module;
    return NULL;
}

const struct module *module_at(struct memory *memory, uintptr_t address, bool may_wait)
{
    for (int waits = may_wait ? MOST_WAITS : 0;; waits--) {
        const struct module *known = known_module_at(memory, address);
        if (known)
            return known;
        if (!atomic_flag_test_and_set(&searching))
            break;
        if (!waits)
            return NULL;
        profrt_sleep(WAIT);
    }
    const struct module *found = NULL;
    int64_t now = profrt_nanoseconds(CLOCK_MONOTONIC);
    if (now >= next_search && memory_read(memory, address, &(char){0}, 1) &&
        !(found = search_mappings(memory, address)))
        next_search = now + PAUSE_AFTER_MISS;
    atomic_flag_clear(&searching);
    return found;
}

void modules_encode(struct writer *out)
{
    char perf_map[64], identity[24];
    profrt_format(perf_map, sizeof perf_map, PERF_MAP_PREFIX "%d" PERF_MAP_SUFFIX,
                  profrt_process.id);
    profrt_format(identity, sizeof identity, "%016lx", profrt_process.identity);
    const char *generated = jit_dump ? jit_dump : perf_map;
    size_t section = format_begin_section(out, SECTION_SAMPLED_MODULES);
    for (const struct module *module = newest; module; module = module->older) {
        format_put_text(out, *module->path ? module->path : generated);
        format_put_text(out, *module->path ? module->build_id : identity);
    }
    format_end_section(out, section);
}

void modules_forked(void)
{
    /* Another thread may have been half way through taking memory. */
    if (atomic_flag_test_and_set(&searching))
        arena = (struct prof_arena){0};
    atomic_flag_clear(&searching);
}
