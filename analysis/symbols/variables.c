/* The symbol table has every variable and its size. DWARF adds the names and lines of the source,
   and the members of a COMMON block, which is one symbol. */
#include "analysis/symbols/variables.h"

#include <dwarf.h>
#include <string.h>

#include "analysis/support/index.h"
#include "analysis/support/text.h"
#include "analysis/symbols/demangle.h"
#include "instrumentor/support/memory.h"
#include "runtime/format/search.h"

enum {
    SMALLEST_VARIABLE = 4096, /* bytes */
    DEEPEST_SCOPE = 32
};

struct declaration {
    uint64_t address;
    Dwarf_Die die, scope;
    size_t order;
};

struct search {
    LIST_OF(struct declaration) declarations;
    struct index blocks_seen;
};

static bool address_of(Dwarf_Die *die, uint64_t *address)
{
    Dwarf_Attribute location, indexed;
    Dwarf_Op *operations;
    size_t count;
    if (!dwarf_attr(die, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &operations, &count) || !count ||
        (count > 1 && (count > 2 || operations[1].atom != DW_OP_plus_uconst)))
        return false;
    *address = operations->number;
    if (operations->atom != DW_OP_addr &&
        ((operations->atom != DW_OP_addrx && operations->atom != DW_OP_GNU_addr_index) ||
         dwarf_getlocation_attr(&location, operations, &indexed) ||
         dwarf_formaddr(&indexed, address)))
        return false;
    *address += count > 1 ? operations[1].number : 0;
    return true;
}

/* Routines may divide one block differently, so only the first to declare it is believed. */
static bool is_known_block(struct search *search, Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    return dwarf_tag(die) == DW_TAG_common_block && name &&
           !index_takes_new_text(&search->blocks_seen, name);
}

static void find_declarations(struct search *search, Dwarf_Die *parent, Dwarf_Die *scope, int depth)
{
    Dwarf_Die die;
    for (int ended = depth > DEEPEST_SCOPE || dwarf_child(parent, &die); !ended;
         ended = dwarf_siblingof(&die, &die)) {
        uint64_t address;
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_variable && address_of(&die, &address))
            APPEND(search->declarations,
                   (struct declaration){address, die, *scope, search->declarations.count});
        else if (tag == DW_TAG_lexical_block)
            find_declarations(search, &die, scope, depth + 1);
        else if ((tag == DW_TAG_subprogram || tag == DW_TAG_module || tag == DW_TAG_namespace ||
                  tag == DW_TAG_common_block) &&
                 !is_known_block(search, &die))
            find_declarations(search, &die, &die, depth + 1);
    }
}

static int by_address(const void *left, const void *right)
{
    const struct declaration *a = left, *b = right;
    return COMPARE(a->address, b->address) ?: COMPARE(a->order, b->order);
}

static void put_variable(FILE *out, uint64_t offset, uint64_t size, const char *kind, char *name,
                         Dwarf_Die *die)
{
    Dwarf_Die unit;
    Dwarf_Attribute attribute;
    int line = 0;
    const char *file = die && !dwarf_decl_line(die, &line) ? dwarf_decl_file(die) : NULL;
    const char *directory = file && *file != '/' && dwarf_diecu(die, &unit, NULL, NULL)
                                ? dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute))
                                : NULL;
    if (size >= SMALLEST_VARIABLE)
        fprintf(out, "%llu\t%llu\t%d\t%s\t%s\t%s%s%s\n", (unsigned long long)offset,
                (unsigned long long)size, file ? line : 0, kind, name, directory ?: "",
                directory ? "/" : "", file ? file + 2 * starts_with(file, "./") : "");
    free(name);
}

static void put_declared(FILE *out, uint64_t offset, uint64_t size, struct declaration *declared,
                         const char *symbol)
{
    const char *name = dwarf_diename(&declared->die) ?: symbol,
               *scope = dwarf_diename(&declared->scope) ?: "";
    int tag = dwarf_tag(&declared->scope);
    put_variable(out, offset, size,
                 tag == DW_TAG_common_block ? "common"
                 : tag == DW_TAG_module     ? "module"
                                            : "static",
                 tag == DW_TAG_common_block
                     ? format_text("/%s/ %s", strcmp(scope, "__BLNK__") ? scope : "", name)
                 : tag == DW_TAG_module               ? format_text("%s::%s", scope, name)
                 : starts_with(symbol, "_Z")          ? demangle(symbol, false)
                 : tag == DW_TAG_subprogram && *scope ? format_text("%s in %s", name, scope)
                                                      : copy_text(name),
                 &declared->die);
}

static void put_undeclared(FILE *out, const GElf_Sym *symbol, const char *linker_name,
                           bool uses_fortran)
{
    char *name = demangle(linker_name, uses_fortran);
    bool is_of_module = uses_fortran && !starts_with(linker_name, "_Z") && strstr(name, "::");
    bool is_blank = !strcmp(name, "__BLNK__");
    bool is_common = is_blank || (uses_fortran && !is_of_module && ends_with(linker_name, "_"));
    put_variable(out, symbol->st_value, symbol->st_size,
                 is_common      ? "common"
                 : is_of_module ? "module"
                                : "static",
                 format_text(is_common ? "/%s/" : "%s", is_blank ? "" : name), NULL);
    free(name);
}

/* Each declaration reaches up to the next, so none overlap. */
static void put_symbol(FILE *out, struct search *search, const GElf_Sym *symbol,
                       uint64_t debug_bias, const char *name, bool uses_fortran)
{
    struct declaration *all = search->declarations.items;
    size_t count = search->declarations.count;
    uint64_t start = symbol->st_value - debug_bias, end = start + symbol->st_size;
    size_t at = COUNT_WHILE(i, count, all[i].address < start);
    if (at == count || all[at].address >= end)
        put_undeclared(out, symbol, name, uses_fortran);
    for (size_t next = at; at < count && all[at].address < end; at = next) {
        while (next < count && all[next].address == all[at].address)
            next++;
        uint64_t stop = next < count && all[next].address < end ? all[next].address : end;
        put_declared(out, all[at].address + debug_bias, stop - all[at].address, &all[at], name);
    }
}

char *describe_variables(Dwfl_Module *module, Dwarf *dwarf, Dwarf_Addr debug_bias,
                         bool uses_fortran)
{
    struct search search = {0};
    Dwarf_Die unit, split;
    for (Dwarf_CU *at = NULL; dwarf && !dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, &split);)
        find_declarations(&search, split.addr ? &split : &unit, &unit, 0);
    SORT(search.declarations, by_address);
    char *text;
    FILE *out = must(open_memstream(&text, &(size_t){0}));
    struct index seen = {0};
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        const char *name = dwfl_module_getsym(module, i, &symbol, NULL);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT &&
            symbol.st_size >= SMALLEST_VARIABLE &&
            index_add(&seen, hash_number(1, symbol.st_value), (size_t)i) == (uint32_t)i)
            put_symbol(out, &search, &symbol, debug_bias, name, uses_fortran);
    }
    fclose(out);
    index_free(&seen);
    index_free(&search.blocks_seen);
    free(search.declarations.items);
    return text;
}
