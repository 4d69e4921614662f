#include "analysis/symbols/linkage.h"

#include "analysis/symbols/sections.h"

static bool read_at(Elf *elf, uint64_t offset, void *bytes, size_t size)
{
    struct cursor in = bytes_at_address(elf, offset);
    if (cursor_left(&in) < size)
        return false;
    memcpy(bytes, in.next, size);
    return true;
}

static uint64_t relative_to(uint64_t end, const unsigned char *distance)
{
    int32_t value;
    memcpy(&value, distance, sizeof value);
    return end + (uint64_t)(int64_t)value;
}

/* The call goes through the table's entry itself, or to a stub that jumps through it. */
static uint64_t x86_entry(Elf *elf, uint64_t end)
{
    unsigned char call[6], stub[11];
    if (!read_at(elf, end - sizeof call, call, sizeof call))
        return 0;
    uint64_t target = relative_to(end, call + 2);
    if (!memcmp(call, "\xFF\x15", 2))
        return target;
    if (call[1] != 0xE8 || !read_at(elf, target, stub, 8))
        return 0;
    size_t at = memcmp(stub, "\xF3\x0F\x1E\xFA", 4) ? 0 : 4; /* endbr64 */
    at += stub[at] == 0xF2;                                  /* bnd */
    return read_at(elf, target, stub, at + 6) && !memcmp(stub + at, "\xFF\x25", 2)
               ? relative_to(target + at + 6, stub + at + 2)
               : 0;
}

/* BL leads to a stub that begins with ADRP x16 and LDR x17, perhaps after BTI. */
static uint64_t aarch64_entry(Elf *elf, uint64_t end)
{
    uint32_t call, stub[3];
    if (!read_at(elf, end - 4, &call, 4) || call >> 26 != 0x25)
        return 0;
    uint64_t target = end - 4 + (uint64_t)((int64_t)(int32_t)(call << 6) >> 4);
    if (!read_at(elf, target, stub, sizeof stub))
        return 0;
    size_t at = stub[0] == 0xD503245F;
    if ((stub[at] & 0x9F00001F) != 0x90000010 || (stub[at + 1] & 0xFFC003FF) != 0xF9400211)
        return 0;
    int64_t pages = (int64_t)((int32_t)(stub[at] << 8) >> 13) * 4 + (stub[at] >> 29 & 3);
    return ((target + 4 * at) & ~(uint64_t)0xFFF) + (uint64_t)pages * 4096 +
           (uint64_t)(stub[at + 1] >> 10 & 0xFFF) * 8;
}

static const char *symbol_relocated_at(Elf *elf, const char *table, uint64_t entry)
{
    Elf_Scn *section = section_named(elf, table);
    Elf_Data *relocations = elf_getdata(section, NULL);
    GElf_Shdr header;
    GElf_Rela relocation;
    GElf_Sym symbol;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        if (relocation.r_offset != entry || !GELF_R_SYM(relocation.r_info) ||
            !gelf_getshdr(section, &header))
            continue;
        Elf_Scn *symbols = elf_getscn(elf, header.sh_link);
        if (gelf_getshdr(symbols, &header) &&
            gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation.r_info), &symbol) &&
            GELF_ST_TYPE(symbol.st_info) != STT_OBJECT)
            return elf_strptr(elf, header.sh_link, symbol.st_name);
    }
    return NULL;
}

const char *imported_callee(Elf *elf, uint64_t end)
{
    GElf_Ehdr header;
    uint64_t entry = !gelf_getehdr(elf, &header)      ? 0
                     : header.e_machine == EM_X86_64  ? x86_entry(elf, end)
                     : header.e_machine == EM_AARCH64 ? aarch64_entry(elf, end)
                                                      : 0;
    if (!entry)
        return NULL;
    return symbol_relocated_at(elf, ".rela.plt", entry)
               ?: symbol_relocated_at(elf, ".rela.dyn", entry);
}
