#include "analysis/symbols/binary.h"

#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fnmatch.h>
#include <gelf.h>
#include <sys/stat.h>

#include "analysis/support/text.h"
#include "analysis/symbols/debug_info.h"
#include "analysis/symbols/demangle.h"
#include "analysis/symbols/linkage.h"
#include "analysis/symbols/python_methods.h"
#include "analysis/symbols/ranges.h"
#include "analysis/symbols/sections.h"
#include "analysis/symbols/variables.h"
#include "instrumentor/support/files.h"
#include "runtime/format/hash.h"
#include "runtime/format/sample_sections.h"
#include "runtime/format/search.h"

struct binary {
    char *path, *build_id;
    double modified;
    Dwfl *session;
    Dwfl_Module *module; /* NULL if the file is not ELF */
    Elf *elf;

    bool is_indexed, uses_fortran;
    range_list symbols; /* a value is a preference, above the symbol's number */
    struct index symbol_by_name;
    range_list python_methods;
    Dwarf *dwarf;
    struct debug_info *debug_info;
    Dwarf_Addr debug_bias;
    struct index name_by_start;
    LIST_OF(char *) names;
};

enum {
    AMBIGUOUS_BIT = 1
};

static char *build_id_of(Dwfl_Module *module)
{
    const unsigned char *bytes;
    int size = module ? dwfl_module_build_id(module, &bytes, &(GElf_Addr){0}) : 0;
    char *text = NEW_ARRAY(char, size > 0 ? 2 * size : 0);
    for (size_t i = 0; (int)i < size; i++)
        sprintf(text + 2 * i, "%02x", bytes[i]);
    return text;
}

static struct binary *open_binary(const char *path, const struct stat *status)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    static LIST_OF(struct binary *) opened;
    double modified = modified_time(status);
    FOR_EACH (known, opened)
        if ((*known)->modified == modified && !strcmp((*known)->path, path))
            return *known;

    /* libdw would ask those servers, and wait long for them on a node with no network. */
    unsetenv("DEBUGINFOD_URLS");
    struct binary *binary = *APPEND(opened, NEW_ARRAY(struct binary, 1));
    binary->path = copy_text(path);
    binary->modified = modified;
    binary->session = must(dwfl_begin(&callbacks));
    binary->module = dwfl_report_elf(binary->session, path, path, -1, 0, true);
    dwfl_report_end(binary->session, NULL, NULL);
    binary->elf = binary->module ? dwfl_module_getelf(binary->module, &(GElf_Addr){0}) : NULL;
    binary->build_id = build_id_of(binary->module);
    return binary;
}

static double last_start(const struct run *run)
{
    double start = 0;
    FOR_EACH (process, run->processes)
        start = process->start > start ? process->start : start;
    return start;
}

static struct binary *binary_in_place(const struct run *run, struct code_module module,
                                      const char **reason)
{
    struct stat status;
    if (stat(module.path, &status)) {
        *reason = errno == ENOENT ? "no longer exists" : "cannot be opened";
        return NULL;
    }
    struct binary *binary = S_ISREG(status.st_mode) ? open_binary(module.path, &status) : NULL;
    if (!binary || !binary->elf)
        *reason = "cannot be read as a program";
    else if (*module.build_id ? strcmp(module.build_id, binary->build_id) != 0
                              : binary->modified > last_start(run))
        *reason = "has been rebuilt since the run";
    else
        return binary;
    return NULL;
}

/* The original comes first, since its debugging files lie beside it. */
struct binary *binary_of_run(const struct run *run, struct code_module module, const char **reason)
{
    struct binary *binary = binary_in_place(run, module, reason);
    char *kept = format_text(KEPT_BINARY_FORMAT, run->path, text_key(module.path));
    struct stat status;
    if (!binary && !stat(kept, &status) && S_ISREG(status.st_mode)) {
        binary = open_binary(kept, &status);
        if (!binary->elf || (*module.build_id && strcmp(module.build_id, binary->build_id) != 0))
            binary = NULL;
    }
    free(kept);
    return binary;
}

struct cursor binary_section(struct binary *binary, const char *name)
{
    return section_content(binary->elf, section_named(binary->elf, name));
}

struct cursor binary_bytes_at(struct binary *binary, uint64_t offset)
{
    return bytes_at_address(binary->elf, offset);
}

/* Of several names for one routine, people know the public and short one: malloc, not
   __GI___libc_malloc. */
static uint64_t preference_for(const char *name, const GElf_Sym *symbol)
{
    size_t underscores = strspn(name, "_"), length = strcspn(name, "@");
    bool is_current = !strchr(name, '@') || strstr(name, "@@");
    return (underscores < 3 ? 3 - underscores : 0) << 12 |
           (uint64_t)(GELF_ST_BIND(symbol->st_info) != STB_LOCAL && is_current) << 11 |
           (length < 1000 ? 1000 - length : 0);
}

static const char *symbol_name(struct binary *binary, uint64_t value)
{
    return dwfl_module_getsym(binary->module, (int)(uint32_t)value, &(GElf_Sym){0}, NULL);
}

/* Its DWARF takes longer to unpack than all else that a command does, and tells of files that users
   do not have. */
static bool is_of_c_library(const char *path)
{
    return !fnmatch("@(lib@(c|m|mvec|pthread)@(.so|-2.)*|ld-@(linux|2.)*)", basename(path),
                    FNM_EXTMATCH);
}

static Dwarf *find_dwarf(struct binary *binary)
{
    Dwarf *dwarf = dwfl_module_getdwarf(binary->module, &binary->debug_bias);
    const char *separate = NULL;
    dwfl_module_info(binary->module, NULL, NULL, NULL, NULL, NULL, NULL, &separate);
    Elf *elf = dwarf ? dwarf_getelf(dwarf) : separate ? open_elf(separate) : binary->elf;
    return (elf ? dwarf_unpacked(elf) : NULL) ?: dwarf;
}

static void index_binary(struct binary *binary)
{
    if (binary->is_indexed)
        return;
    binary->is_indexed = true;
    bool extends_python = false;
    for (int i = 1, count = dwfl_module_getsymtab(binary->module); i < count; i++) {
        GElf_Sym symbol;
        const char *name = dwfl_module_getsym(binary->module, i, &symbol, NULL);
        if (!name)
            continue;
        binary->uses_fortran |= starts_with(name, "_gfortran_") || starts_with(name, "_FortranA") ||
                                !strcmp(name, "MAIN__");
        extends_python |= starts_with(name, "Py") && symbol.st_shndx == SHN_UNDEF;
        int type = GELF_ST_TYPE(symbol.st_info);
        if ((type == STT_FUNC || type == STT_GNU_IFUNC) && symbol.st_shndx != SHN_UNDEF &&
            symbol.st_size)
            APPEND(binary->symbols,
                   (struct range){symbol.st_value, symbol.st_value + symbol.st_size,
                                  preference_for(name, &symbol) << 32 | (uint32_t)i});
    }
    ranges_sort(&binary->symbols);
    if (extends_python)
        find_python_methods(binary->elf, &binary->python_methods);
    Dwarf *dwarf = binary->dwarf = is_of_c_library(binary->path) ? NULL : find_dwarf(binary);
    binary->debug_info = dwarf ? debug_info_new(dwarf, binary->path) : NULL;
}

static uint64_t distance_of_entry(const struct cursor *table, size_t entry)
{
    int32_t distance;
    memcpy(&distance, table->next + 12 + 8 * entry, sizeof distance);
    return (uint64_t)(int64_t)distance;
}

/* A stripped file still lists where its routines start, for the unwinder: after 12 bytes of header,
   sorted pairs of 32-bit distances. */
static uint64_t start_of_unnamed_routine(struct binary *binary, uint64_t offset)
{
    GElf_Shdr header = {0};
    struct cursor table = binary_section(binary, ".eh_frame_hdr");
    gelf_getshdr(section_named(binary->elf, ".eh_frame_hdr"), &header);
    if (cursor_left(&table) < 12 || memcmp(table.next, "\x01\x1b\x03\x3b", 4) != 0)
        return offset;
    size_t count = COUNT_WHILE(i, (cursor_left(&table) - 12) / 8,
                               header.sh_addr + distance_of_entry(&table, i) <= offset);
    return count ? header.sh_addr + distance_of_entry(&table, count - 1) : offset;
}

static bool is_in_linkage_table(struct binary *binary, uint64_t offset)
{
    static const char *const tables[] = {".plt", ".plt.sec", ".plt.got"};
    GElf_Shdr header;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (section_holds(section_named(binary->elf, tables[i]), offset, &header))
            return true;
    return false;
}

static char *name_without_symbol(struct binary *binary, uint64_t offset, uint64_t start)
{
    const char *file = basename(binary->path);
    const struct range *method = ranges_find(&binary->python_methods, start);
    if (method)
        return format_text("%.*s.%s", (int)strcspn(file, "."), file,
                           (const char *)bytes_at_address(binary->elf, method->value).next);
    return is_in_linkage_table(binary, offset)
               ? format_text("(call stubs of %s)", file)
               : format_text("%s+0x%llx", file, (unsigned long long)start);
}

bool binary_frames(struct binary *binary, uint64_t offset, frame_list *frames)
{
    index_binary(binary);
    const struct range *symbol = ranges_find(&binary->symbols, offset);
    size_t before = frames->count;
    if (binary->debug_info)
        debug_info_frames(binary->debug_info, offset - binary->debug_bias,
                          symbol ? symbol_name(binary, symbol->value) : NULL, frames);
    if (frames->count == before)
        APPEND(*frames, (struct code_frame){.routine_file = "", .file = ""});
    struct code_frame *outermost = &frames->items[before];
    if (outermost->routine)
        return true;
    uint64_t start = symbol ? symbol->start : start_of_unnamed_routine(binary, offset);
    uint32_t at = index_add(&binary->name_by_start, hash_number(1, start), binary->names.count);
    if (at == binary->names.count)
        APPEND(binary->names,
               symbol ? demangle(symbol_name(binary, symbol->value), binary->uses_fortran)
                      : name_without_symbol(binary, offset, start));
    outermost->routine = binary->names.items[at];
    return symbol || ranges_find(&binary->python_methods, start);
}

char *binary_callee(struct binary *binary, uint64_t offset)
{
    index_binary(binary);
    const char *symbol = imported_callee(binary->elf, offset + 1);
    return symbol ? demangle(symbol, binary->uses_fortran) : copy_text("");
}

char *binary_variables(struct binary *binary)
{
    index_binary(binary);
    return describe_variables(binary->module, binary->dwarf, binary->debug_bias,
                              binary->uses_fortran);
}

const char *binary_why_no_lines(struct binary *binary)
{
    index_binary(binary);
    if (is_of_c_library(binary->path))
        return "is the C library, whose lines are not looked up";
    if (binary->debug_info)
        return "has lines, but not for all of its code";
    if (section_named(binary->elf, ".debug_info") || section_named(binary->elf, ".zdebug_info"))
        return "has debugging information that cannot be read";
    return section_named(binary->elf, ".gnu_debuglink")
               ? "has its debugging information in a separate file, which was not found"
               : "has no debugging information; compile it with -g";
}

uint64_t binary_find_routine(struct binary *binary, const char *symbol)
{
    index_binary(binary);
    /* A name that comes again is entered under a second key too. */
    for (size_t i = binary->symbol_by_name.count ? SIZE_MAX : 0; i < binary->symbols.count; i++) {
        uint64_t key = hash_text(1, symbol_name(binary, binary->symbols.items[i].value));
        if (index_add(&binary->symbol_by_name, key, i) != i)
            index_add(&binary->symbol_by_name, key ^ AMBIGUOUS_BIT, i);
    }
    uint64_t key = hash_text(1, symbol);
    uint32_t at = index_find(&binary->symbol_by_name, key);
    return at == NONE || index_find(&binary->symbol_by_name, key ^ AMBIGUOUS_BIT) != NONE
               ? 0
               : binary->symbols.items[at].start;
}

const char *binary_producer(struct binary *binary, const char *file)
{
    index_binary(binary);
    return binary->debug_info ? debug_info_producer(binary->debug_info, file) : NULL;
}
