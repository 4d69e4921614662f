#include "runtime/system/imports.h"

#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "runtime/system/raw_syscall.h"

#define HIDDEN_VERSION 0x8000

#if defined(__x86_64__)
#define IS_IMPORT(type) ((type) == R_X86_64_GLOB_DAT || (type) == R_X86_64_JUMP_SLOT)
#else
#define IS_IMPORT(type) ((type) == R_AARCH64_GLOB_DAT || (type) == R_AARCH64_JUMP_SLOT)
#endif

extern unsigned long __getauxval(unsigned long type);

struct library {
    const struct link_map *map;
    const ElfW(Sym) * symbols;
    const char *names;
    const uint32_t *hashes;
    const ElfW(Half) * versions;
};

/* The program may have its own strcmp too. */
static const char *past(const char *text, const char *prefix)
{
    for (; *prefix; prefix++)
        if (*(const volatile char *)text++ != *prefix)
            return NULL;
    return text;
}

static bool is_named(const struct link_map *map, const char *const *prefixes)
{
    for (const char *at = map->l_name; *at; at++)
        for (const char *const *prefix = prefixes; *at == '/' && *prefix; prefix++)
            if (past(at + 1, *prefix))
                return true;
    return false;
}

static bool is_of_c_library(const struct link_map *map)
{
    static const char *const names[] = {"libc.so", "libc-2",  "libpthread", "libdl.",   "libdl-2",
                                        "librt.",  "librt-2", "libm.so",    "ld-linux", NULL};
    return is_named(map, names);
}

static bool is_ours(const struct link_map *map)
{
    static const char *const names[] = {"libprof.so", "libprof-", "lib/prof/", NULL};
    return is_named(map, names);
}

static uintptr_t dynamic_value(const struct link_map *map, long tag)
{
    for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader makes most of these absolute. */
static const void *dynamic_address(const struct link_map *map, long tag)
{
    uintptr_t value = dynamic_value(map, tag);
    return (const void *)(value && value < map->l_addr ? value + map->l_addr : value);
}

static struct library library_of(const struct link_map *map)
{
    return (struct library){map, dynamic_address(map, DT_SYMTAB), dynamic_address(map, DT_STRTAB),
                            dynamic_address(map, DT_GNU_HASH), dynamic_address(map, DT_VERSYM)};
}

static bool defines(const struct library *library, uint32_t number, const char *name)
{
    const ElfW(Sym) *symbol = &library->symbols[number];
    const char *rest = past(library->names + symbol->st_name, name);
    return rest && !*rest && symbol->st_shndx != SHN_UNDEF &&
           !(library->versions && library->versions[number] & HIDDEN_VERSION);
}

/* In the table of System V, which is all that some linkers write. */
static const ElfW(Sym) * find_in_old_table(const struct library *library, const char *name)
{
    const uint32_t *table = dynamic_address(library->map, DT_HASH);
    if (!table || !table[0])
        return NULL;
    uint32_t hash = 0;
    for (const char *at = name; *at; at++) {
        hash = (hash << 4) + (unsigned char)*at;
        hash = (hash ^ (hash >> 24 & 0xF0)) & 0x0FFFFFFF;
    }
    const uint32_t *buckets = table + 2, *chains = buckets + table[0];
    for (uint32_t i = buckets[hash % table[0]]; i; i = chains[i])
        if (defines(library, i, name))
            return &library->symbols[i];
    return NULL;
}

/* The default version of a name that the library defines, or NULL. */
static const ElfW(Sym) * find_symbol(const struct library *library, const char *name)
{
    const uint32_t *table = library->hashes;
    if (!library->symbols)
        return NULL;
    if (!table || !table[0])
        return find_in_old_table(library, name);
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = 33 * hash + (unsigned char)*at;
    const uint32_t *buckets = table + 4 + table[2] * (sizeof(uintptr_t) / sizeof *table);
    const uint32_t *chains = buckets + table[0] - table[1];
    for (uint32_t i = buckets[hash % table[0]]; i; i = chains[i] & 1 ? 0 : i + 1)
        if (!((chains[i] ^ hash) >> 1) && defines(library, i, name))
            return &library->symbols[i];
    return NULL;
}

/* Whoever replaces these has replaced them for the C library as well. */
static bool is_allocator(const char *name)
{
    static const char *const names[] = {"malloc",   "calloc", "realloc",        "free",
                                        "memalign", "valloc", "posix_memalign", "aligned_alloc",
                                        "mallinfo", NULL};
    for (const char *const *each = names; *each; each++)
        if (past(name, *each) && !(past(name, "free") && name[4]))
            return true;
    return false;
}

/* The C library's function, if the loader would find another's first; else 0. A sanitizer's must
   stay, and one of the runtime's own is meant to. */
static uintptr_t hidden_original(const char *name)
{
    bool is_hidden = false;
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        struct library library = library_of(map);
        const ElfW(Sym) *symbol = find_symbol(&library, name);
        if (!symbol)
            continue;
        if (!is_of_c_library(map)) {
            static const char *const sanitizers[] = {"libasan", "libtsan", "liblsan", NULL};
            if (!is_hidden &&
                (is_ours(map) || is_named(map, sanitizers) ||
                 (map == _r_debug.r_map && find_symbol(&library, "__interceptor_malloc"))))
                return 0;
            is_hidden = true;
            continue;
        }
        uintptr_t address = map->l_addr + symbol->st_value;
        unsigned type = ELF64_ST_TYPE(symbol->st_info);
        if (!is_hidden || is_allocator(name) || (type != STT_FUNC && type != STT_GNU_IFUNC))
            return 0;
        return type == STT_FUNC ? address
                                : ((uintptr_t(*)(unsigned long))address)(__getauxval(AT_HWCAP));
    }
    return 0;
}

/* Most programs define none of the names, which a look at their own few libraries shows. */
static bool is_defined_before_c_library(const char *name, const struct library *first, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (find_symbol(&first[i], name))
            return true;
    return false;
}

static void bind_relocations(const struct library *library, const ElfW(Rela) * table, size_t size)
{
    enum {
        MOST_BEFORE = 32
    };
    struct library before[MOST_BEFORE];
    size_t count = 0;
    const struct link_map *map = _r_debug.r_map;
    for (; map && count < MOST_BEFORE; map = map->l_next) {
        static const char *const c_library[] = {"libc.so", "libc-2", NULL};
        if (is_named(map, c_library))
            break;
        if (!is_of_c_library(map) && !is_ours(map))
            before[count++] = library_of(map);
    }
    uintptr_t page = __getauxval(AT_PAGESZ);
    for (const ElfW(Rela) *entry = table; entry < table + size / sizeof *table; entry++) {
        const ElfW(Sym) *symbol = &library->symbols[ELF64_R_SYM(entry->r_info)];
        const char *name = library->names + symbol->st_name;
        if (!IS_IMPORT(ELF64_R_TYPE(entry->r_info)) || symbol->st_shndx != SHN_UNDEF ||
            (count < MOST_BEFORE && !is_defined_before_c_library(name, before, count)))
            continue;
        uintptr_t original = hidden_original(name), slot = library->map->l_addr + entry->r_offset;
        if (original && original != *(uintptr_t *)slot &&
            !profrt_raw_syscall(SYS_mprotect, (long)(slot & -page), (long)page,
                                PROT_READ | PROT_WRITE, 0, 0, 0))
            *(uintptr_t *)slot = original;
    }
}

static void bind_library(const struct link_map *map)
{
    struct library library = library_of(map);
    if (!library.symbols)
        return;
    bind_relocations(&library, dynamic_address(map, DT_RELA), dynamic_value(map, DT_RELASZ));
    bind_relocations(&library, dynamic_address(map, DT_JMPREL), dynamic_value(map, DT_PLTRELSZ));
}

void profrt_bind_own_imports(void)
{
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
        if (is_ours(map))
            bind_library(map);
}

const void *profrt_last_library(void)
{
    const struct link_map *map = _r_debug.r_map;
    while (map->l_next)
        map = map->l_next;
    return map;
}

void profrt_bind_imports_after(const void *library)
{
    for (const struct link_map *map = library; (map = map->l_next);)
        bind_library(map);
}

void *profrt_next_definition(const char *name)
{
    bool is_after = false;
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        struct library library = library_of(map);
        const ElfW(Sym) *symbol = find_symbol(&library, name);
        /* If dlopen has brought the runtime, then the libraries after it are not in the search. */
        if (symbol && (is_after || is_of_c_library(map)))
            return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC
                       ? (void *)(map->l_addr + symbol->st_value)
                       : NULL;
        is_after |= map->l_ld == _DYNAMIC;
    }
    return NULL;
}
