/* The index is that of DWARF 5's section 7.3.5; GNU's version 2 has the same layout. */
#include "analysis/symbols/package.h"

#include <dwarf.h>

#include "analysis/support/index.h"
#include "analysis/symbols/sections.h"

/* The sections of which each unit has a part, by their numbers in the index. */
static const struct {
    uint32_t number;
    const char *name;
} parts[] = {{1, ".debug_info.dwo"},
             {3, ".debug_abbrev.dwo"},
             {6, ".debug_str_offsets.dwo"},
             {8, ".debug_rnglists.dwo"}};

struct package {
    Elf *elf;
    struct cursor whole_parts[COUNT_OF(parts)], strings;
    struct cursor table; /* of 32-bit words: the columns' numbers, rows of offsets, rows of sizes */
    size_t column_count, unit_count;
    struct index row_by_id; /* rows count from 1 */
};

static struct cursor content_named(Elf *elf, const char *name)
{
    return section_content(elf, section_named(elf, name));
}

/* What there is of it. */
static struct cursor slice(struct cursor whole, uint64_t offset, uint64_t size)
{
    size_t left = cursor_left(&whole);
    if (offset >= left)
        return (struct cursor){0};
    return cursor_over(whole.next + offset, size < left - offset ? size : left - offset);
}

static uint64_t number_at(struct cursor bytes, size_t place, size_t size)
{
    uint64_t number = 0;
    struct cursor in = slice(bytes, place * size, size);
    if (cursor_left(&in) == size)
        cursor_bytes(&in, &number, size);
    return number;
}

struct package *package_open(const char *binary_path)
{
    char *path = format_text("%s.dwp", binary_path);
    Elf *elf = open_elf(path);
    free(path);
    if (!elf)
        return NULL;
    struct package *package = NEW_ARRAY(struct package, 1);
    package->elf = elf;
    package->strings = content_named(elf, ".debug_str.dwo");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        package->whole_parts[i] = content_named(elf, parts[i].name);

    struct cursor index = content_named(elf, ".debug_cu_index");
    package->column_count = number_at(index, 1, 4);
    package->unit_count = number_at(index, 2, 4);
    size_t slots = number_at(index, 3, 4);
    struct cursor ids = slice(index, 16, 8 * slots), rows = slice(index, 16 + 8 * slots, 4 * slots);
    package->table = slice(index, 16 + 12 * slots, UINT64_MAX);
    for (size_t slot = 0; slot < cursor_left(&rows) / 4; slot++)
        if (number_at(rows, slot, 4))
            index_add(&package->row_by_id, number_at(ids, slot, 8), number_at(rows, slot, 4));
    return package;
}

static struct cursor part_of_unit(const struct package *package, size_t part, size_t row)
{
    size_t columns = package->column_count;
    for (size_t column = 0; column < columns && column < cursor_left(&package->table); column++)
        if (number_at(package->table, column, 4) == parts[part].number)
            return slice(
                package->whole_parts[part], number_at(package->table, row * columns + column, 4),
                number_at(package->table, (package->unit_count + row) * columns + column, 4));
    return (struct cursor){0};
}

/* The binary's own section, from where the skeleton says that its unit's part begins. */
static struct cursor part_in_binary(Dwarf_Die *skeleton, const char *name, unsigned base_attribute)
{
    Dwarf_Attribute attribute;
    Dwarf_Word base = 0;
    dwarf_formudata(dwarf_attr(skeleton, base_attribute, &attribute), &base);
    return slice(content_named(dwarf_getelf(dwarf_cu_getdwarf(skeleton->cu)), name), base,
                 UINT64_MAX);
}

bool package_find_unit(struct package *package, Dwarf_Die *skeleton, Dwarf_Die *unit)
{
    Dwarf_Half version;
    uint64_t id;
    uint32_t row = dwarf_cu_info(skeleton->cu, &version, NULL, NULL, NULL, &id, NULL, NULL)
                       ? NONE
                       : index_find(&package->row_by_id, id);
    if (row == NONE)
        return false;
    struct named_section sections[3 + COUNT_OF(parts)] = {
        {".debug_str.dwo", package->strings},
        {".debug_addr.dwo", part_in_binary(skeleton, ".debug_addr",
                                           version < 5 ? DW_AT_GNU_addr_base : DW_AT_addr_base)},
        {".debug_ranges.dwo", part_in_binary(skeleton, ".debug_ranges", DW_AT_GNU_ranges_base)}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        sections[3 + i] = (struct named_section){parts[i].name, part_of_unit(package, i, row)};
    Dwarf *dwarf = dwarf_of_sections(package->elf, sections, COUNT_OF(sections));
    return dwarf && !dwarf_get_units(dwarf, NULL, &(Dwarf_CU *){0}, NULL, NULL, unit, NULL);
}
