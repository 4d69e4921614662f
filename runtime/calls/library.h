/* The functions of the executable or of one library, from all the symbol tables that it has. */
#pragma once

#include "runtime/format/writer.h"
#include "runtime/system/loaded_elf.h"

struct symbol {
    const uint8_t *code;
    size_t size;
    const char *name;
    const char *source;         /* the file of a local symbol, or NULL */
    ElfW(Sym) * dynamic;        /* its entry in the dynamic linker's table, or NULL */
    bool is_indirect;           /* `code` is a resolver, which chooses among versions */
    bool has_vector_convention; /* AArch64's, for SVE and vector maths */
    bool is_chosen;
};

struct library {
    struct dl_phdr_info info;
    struct symbol *symbols;
    size_t count;
    bool is_fortran;
    bool walks_own_stack; /* it is a runtime that looks its return addresses up in tables */

    struct writer storage;
    struct mapped_table {
        const void *bytes;
        size_t size;
    } entries, names;
};

#define FOR_EACH_SYMBOL(symbol, library)             \
    for (struct symbol *symbol = (library)->symbols; \
         (symbol) < (library)->symbols + (library)->count; (symbol)++)

/* The names last until library_close. */
void library_open(struct library *library, const struct dl_phdr_info *info);
void library_close(struct library *library);

/* Sorts the symbols by address, and gives a size to those that have none. */
void library_sort(struct library *library);

/* Once sorted: the last symbol that starts at or before an address, or NULL. */
const struct symbol *library_symbol_before(const struct library *library, const uint8_t *address);

/* How many bytes from an address on lie in one segment that has all of `flags`, such as PF_X. */
size_t library_extent(const struct library *library, const void *address, unsigned flags);
