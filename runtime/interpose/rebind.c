/* Two changes do it. The function's entry in its library's symbol table is pointed at the hook, so
   that the dynamic linker itself binds every later reference to it: lazy calls, dlsym and libraries
   yet to be loaded, with their constructors. Then each reference that is already bound is changed.
   Wrapping dlopen instead would change the caller by which it finds RUNPATH and $ORIGIN. */
#include "runtime/interpose/rebind.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/system/loaded_elf.h"

enum {
    OLD_VERSION = 0x8000 /* in a symbol's version */
};

struct object {
    const struct dl_phdr_info *info;
    ElfW(Sym) * symbols;
    size_t symbol_count;
    const char *strings;
    const ElfW(Half) * versions;
    struct relocations {
        const ElfW(Rela) * items;
        size_t bytes, relative; /* the first `relative` name no symbol */
    } data, calls;
};

struct search {
    struct rebinding *list;
    size_t count, objects_seen;
    const void *first_definer;
};

static uintptr_t *original_of(const struct rebinding *rebinding)
{
    return rebinding->original;
}

/* A GNU hash table gives no count, but its last chain ends with the last symbol. */
static size_t count_hashed_symbols(const uint32_t *table)
{
    uint32_t bucket_count = table[0], first = table[1], last = 0;
    const uint32_t *buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table);
    for (uint32_t i = 0; i < bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    if (last < first)
        return first;
    while (!(buckets[bucket_count + last - first] & 1))
        last++;
    return (size_t)last + 1;
}

static struct object read_object(const struct dl_phdr_info *info)
{
    const uint32_t *hash = profrt_dynamic_address(info, DT_HASH);
    const uint32_t *gnu_hash = profrt_dynamic_address(info, DT_GNU_HASH);
    return (struct object){
        .info = info,
        .symbols = profrt_dynamic_address(info, DT_SYMTAB),
        .symbol_count = hash       ? hash[1]
                        : gnu_hash ? count_hashed_symbols(gnu_hash)
                                   : 0,
        .strings = profrt_dynamic_address(info, DT_STRTAB),
        .versions = profrt_dynamic_address(info, DT_VERSYM),
        .data = {profrt_dynamic_address(info, DT_RELA), profrt_dynamic_number(info, DT_RELASZ),
                 profrt_dynamic_number(info, DT_RELACOUNT)},
        .calls = {profrt_dynamic_address(info, DT_JMPREL), profrt_dynamic_number(info, DT_PLTRELSZ),
                  0},
    };
}

ElfW(Sym) * profrt_dynamic_symbols(const struct dl_phdr_info *info, size_t *count)
{
    struct object object = read_object(info);
    *count = object.symbol_count;
    return object.symbols;
}

static int protection_of(const struct dl_phdr_info *info, uintptr_t address, uintptr_t page_mask)
{
    int protection = PROT_READ;
    FOR_EACH_SEGMENT (segment, info) {
        uintptr_t start = info->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO && address >= (start & page_mask) &&
            address < (end & page_mask))
            return PROT_READ;
        if (segment->p_type == PT_LOAD && address >= start && address < end)
            protection |= (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                          (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

bool profrt_overwrite(const struct dl_phdr_info *info, uintptr_t *word, uintptr_t value)
{
    uintptr_t page_size = (uintptr_t)getpagesize();
    void *page = (void *)((uintptr_t)word & -page_size);
    int protection = protection_of(info, (uintptr_t)word, -page_size);
    bool is_protected = !(protection & PROT_WRITE);
    if (is_protected && mprotect(page, page_size, protection | PROT_WRITE))
        return false;
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
    if (is_protected)
        mprotect(page, page_size, protection);
    return true;
}

static struct rebinding *rebinding_of(const struct search *search, uintptr_t address)
{
    for (size_t i = 0; address && i < search->count; i++)
        if (*original_of(&search->list[i]) == address)
            return &search->list[i];
    return NULL;
}

static bool is_function(const ElfW(Sym) * symbol)
{
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
}

static struct rebinding *wanted_symbol(const struct search *search, const struct object *object,
                                       size_t index)
{
    if (!is_function(&object->symbols[index]) ||
        (object->versions && (object->versions[index] & OLD_VERSION)))
        return NULL;
    const char *name = object->strings + object->symbols[index].st_name;
    for (struct rebinding *each = search->list; each < search->list + search->count; each++)
        if (each->name[0] == name[0] && each->name[1] == name[1] && !strcmp(each->name, name))
            return *original_of(each) ? NULL : each;
    return NULL;
}

static void rebind_word(const struct search *search, const struct object *object, uintptr_t *word,
                        unsigned needed_flags)
{
    const struct rebinding *rebinding = rebinding_of(search, *word);
    if (rebinding && (rebinding->flags & needed_flags) == needed_flags)
        profrt_overwrite(object->info, word, (uintptr_t)rebinding->hook);
}

static void rebind_tables(const struct search *search, const struct object *object)
{
    FOR_EACH_SEGMENT (segment, object->info) {
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        uintptr_t start = object->info->dlpi_addr + segment->p_vaddr;
        for (uintptr_t at = start & -sizeof at; at + sizeof at <= start + segment->p_filesz;
             at += sizeof at)
            rebind_word(search, object, (uintptr_t *)at, REBIND_IN_TABLES);
    }
}

/* By address, so that aliases such as __libc_malloc and open64 follow. */
static void rebind_symbols(const struct search *search, const struct object *object)
{
    uintptr_t bias = object->info->dlpi_addr;
    for (size_t i = 0; i < object->symbol_count; i++) {
        ElfW(Sym) *symbol = &object->symbols[i];
        struct rebinding *rebinding =
            is_function(symbol) ? rebinding_of(search, bias + symbol->st_value) : NULL;
        if (rebinding)
            rebinding->is_bound = profrt_overwrite(object->info, &symbol->st_value,
                                                   (uintptr_t)rebinding->hook - bias);
    }
}

/* Objects come in the order in which the dynamic linker searches them, the executable first. */
static int rebind_definitions(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    struct object object = read_object(info);
    bool is_program = !search->objects_seen++, defines_any = false, has_tables = false;
    for (size_t i = 0; i < object.symbol_count; i++) {
        struct rebinding *found = wanted_symbol(search, &object, i);
        if (found && is_program) {
            found->is_in_program = true;
        } else if (found) {
            *original_of(found) = info->dlpi_addr + object.symbols[i].st_value;
            search->first_definer = found == search->list ? info->dlpi_phdr : search->first_definer;
            defines_any = true;
            has_tables |= found->flags & REBIND_IN_TABLES;
        }
    }
    for (size_t i = 0; search->first_definer != info->dlpi_phdr && i < search->count; i++)
        if ((search->list[i].flags & REBIND_WITH_FIRST) && !search->list[i].is_bound &&
            rebinding_of(search, *original_of(&search->list[i])) == &search->list[i])
            *original_of(&search->list[i]) = 0;
    if (defines_any)
        rebind_symbols(search, &object);
    if (has_tables)
        rebind_tables(search, &object);
    /* The C library hides whatever comes after it, where it has these names at all. */
    return search->first_definer && strstr(info->dlpi_name, "/libc.so") != NULL;
}

static void rebind_relocations(const struct search *search, const struct object *object,
                               struct relocations table)
{
    for (size_t i = table.relative; table.items && i < table.bytes / sizeof *table.items; i++) {
        const ElfW(Rela) *relocation = &table.items[i];
        uintptr_t address = object->info->dlpi_addr + relocation->r_offset;
        size_t symbol = ELF64_R_SYM(relocation->r_info);
        if (symbol && address % sizeof address == 0 &&
            ELF64_ST_TYPE(object->symbols[symbol].st_info) != STT_OBJECT)
            rebind_word(search, object, (uintptr_t *)address, 0);
    }
}

static int rebind_references(struct dl_phdr_info *info, size_t size, void *search)
{
    (void)size;
    struct object object = read_object(info);
    rebind_relocations(search, &object, object.data);
    rebind_relocations(search, &object, object.calls);
    return 0;
}

void profrt_rebind(struct rebinding *list, size_t count)
{
    struct search search = {.list = list, .count = count};
    dl_iterate_phdr(rebind_definitions, &search);
    dl_iterate_phdr(rebind_references, &search);
}

struct chooser {
    void *(*choose)(const struct reference *reference);
    bool takes_own; /* an object's references to what it defines itself */
};

static int rebind_chosen(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    const struct chooser *chooser = data;
    struct object object = read_object(info);
    const struct relocations tables[] = {object.data, object.calls};
    for (const struct relocations *table = tables; table < tables + 2; table++) {
        for (size_t i = table->relative; table->items && i < table->bytes / sizeof *table->items;
             i++) {
            const ElfW(Sym) *symbol = &object.symbols[ELF64_R_SYM(table->items[i].r_info)];
            uintptr_t *word = (uintptr_t *)(info->dlpi_addr + table->items[i].r_offset);
            if (!symbol->st_name ||
                (symbol->st_shndx != SHN_UNDEF && !(chooser->takes_own && is_function(symbol))) ||
                (uintptr_t)word % sizeof *word)
                continue;
            void *target = chooser->choose(
                &(struct reference){info->dlpi_name, object.strings + symbol->st_name,
                                    ELF64_ST_BIND(symbol->st_info) == STB_WEAK, (void *)*word});
            if ((uintptr_t)target != *word)
                profrt_overwrite(info, word, (uintptr_t)target);
        }
    }
    return 0;
}

void profrt_rebind_each(void *(*choose)(const struct reference *reference))
{
    dl_iterate_phdr(rebind_chosen, &(struct chooser){choose, false});
}

void profrt_rebind_all(void *(*choose)(const struct reference *reference))
{
    dl_iterate_phdr(rebind_chosen, &(struct chooser){choose, true});
}
