#include "runtime/sampling/modules.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/clock.h"
#include "runtime/core/process.h"
#include "runtime/core/system.h"
#include "runtime/core/text.h"
#include "runtime/format/sample_sections.h"
#include "runtime/sampling/numbers.h"
#include "runtime/sampling/pool.h"

enum {
    MOST_MODULES = 16384,
    MOST_SEGMENTS = 64,
    FINGERPRINT_WORDS = 96,      /* reaches past the build id */
    PAUSE_AFTER_MISS = 50000000, /* nanoseconds: a wild address must not cost a search each time */
};

struct mapping {
    uintptr_t start, end, offset, inode;
    bool is_code;
    const char *path;
};

static struct module *_Atomic newest;
static atomic_flag searching = ATOMIC_FLAG_INIT;

/* These belong to whoever is searching. */
static struct pool pool;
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

static void read_build_id(struct memory *memory, struct module *module, const ElfW(Phdr) * notes)
{
    uintptr_t at = module->bias + notes->p_vaddr, end = at + notes->p_memsz;
    struct {
        ElfW(Nhdr) head;
        char name[4];
    } note;
    for (; at < end && memory_read(memory, at, &note, sizeof note);
         at += sizeof note.head + (note.head.n_namesz + 3UL) / 4 * 4 +
               (note.head.n_descsz + 3UL) / 4 * 4) {
        unsigned char id[LONGEST_BUILD_ID];
        if (note.head.n_type != NT_GNU_BUILD_ID || memcmp(note.name, "GNU", 4) != 0 ||
            note.head.n_descsz > sizeof id ||
            !memory_read(memory, at + sizeof note, id, note.head.n_descsz))
            continue;
        for (size_t i = 0; i < note.head.n_descsz; i++)
            profrt_format(module->build_id + 2 * i, 3, "%02x", id[i]);
    }
}

static bool read_headers(struct memory *memory, struct module *module, const struct mapping *code,
                         uintptr_t header)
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

static const struct module *add_module(struct memory *memory, const struct mapping *code,
                                       uintptr_t header)
{
    struct module *older = newest;
    size_t length = strlen(code->path);
    struct module *module = older && older->number + 1 >= MOST_MODULES
                                ? NULL
                                : pool_allocate(&pool, sizeof *module + length + 1);
    if (!module)
        return NULL;
    module->older = older;
    module->number = older ? older->number + 1 : 0;
    module->start = code->start;
    module->end = code->end;
    if (header && read_headers(memory, module, code, header))
        memcpy(module->path, code->path, length);
    newest = module;
    return module;
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static struct mapping parse_mapping(char *line)
{
    static const char deleted[] = " (deleted)";
    struct mapping mapping;
    size_t length = strlen(line);
    if (length >= sizeof deleted && !strcmp(line + length - strlen(deleted), deleted))
        line[length - strlen(deleted)] = '\0';
    const char *at = line;
    mapping.start = take_number(&at, 16);
    mapping.end = take_number(&at, 16);
    mapping.is_code = at[0] && at[1] && at[2] == 'x';
    at += strcspn(at, " ");
    at += !!*at;
    mapping.offset = take_number(&at, 16);
    take_number(&at, 16);
    take_number(&at, 16);
    mapping.inode = take_number(&at, 10);
    mapping.path = at + strspn(at, " ");
    return mapping;
}

/* A runtime that writes a dump of its code maps the file, as a sign to profilers. */
static void notice_jit_dump(const struct mapping *mapping)
{
    const char *name = strrchr(mapping->path, '/');
    if (jit_dump || !mapping->is_code || !name ||
        strncmp(name, JIT_DUMP_PREFIX, strlen(JIT_DUMP_PREFIX)) != 0 ||
        !strstr(name, JIT_DUMP_SUFFIX))
        return;
    size_t size = strlen(mapping->path) + 1;
    char *copy = pool_allocate(&pool, size);
    if (copy)
        jit_dump = memcpy(copy, mapping->path, size);
}

static const struct module *search_mappings(struct memory *memory, uintptr_t address)
{
    static char text[2 * PATH_MAX];
    int file = profrt_open("/proc/thread-self/maps", O_RDONLY);
    if (file < 0)
        return NULL;
    const struct module *found = NULL;
    struct mapping file_start = {0};
    size_t held = 0;
    for (long got; !(found && found->header) &&
                   (got = syscall(SYS_read, file, text + held, sizeof text - held)) > 0;) {
        char *line = text, *end = text + held + got;
        for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line)));
             line = newline + 1) {
            *newline = '\0';
            struct mapping mapping = parse_mapping(line);
            notice_jit_dump(&mapping);
            if (!mapping.offset && (mapping.inode || !strcmp(mapping.path, "[vdso]")))
                file_start = mapping;
            if (mapping.is_code && address >= mapping.start && address < mapping.end)
                found = add_module(
                    memory, &mapping,
                    *mapping.path && mapping.inode == file_start.inode ? file_start.start : 0);
        }
        held = (size_t)(end - line);
        memmove(text, line, held);
    }
    profrt_close(file);
    return found;
}

const struct module *module_at(struct memory *memory, uintptr_t address)
{
    for (const struct module *module = newest; module; module = module->older)
        if (address >= module->start && address < module->end && module_is_loaded(memory, module))
            return module;
    if (atomic_flag_test_and_set(&searching))
        return NULL;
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
        format_put_text(out, module->header ? module->path : generated);
        format_put_text(out, module->header ? module->build_id : identity);
    }
    format_end_section(out, section);
}

void modules_forked(void)
{
    /* Another thread may have been half way through taking memory. */
    if (atomic_flag_test_and_set(&searching))
        pool = (struct pool){0};
    atomic_flag_clear(&searching);
}
