/* The sections of an ELF file, and DWARF that is put together from parts of them. */
#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>

#include "instrumentor/support/memory.h"
#include "runtime/format/cursor.h"

/* NULL if there is none. */
Elf_Scn *section_named(Elf *elf, const char *name);

/* Its bytes, unpacked if they are compressed; empty if it is NULL or cannot be read. */
struct cursor section_content(Elf *elf, Elf_Scn *section);

/* Is the address among the section's loaded bytes? Fills in `header`. */
bool section_holds(Elf_Scn *section, uint64_t offset, GElf_Shdr *header);

/* From there to the end of its section; empty if none holds it. */
struct cursor bytes_at_address(Elf *elf, uint64_t offset);

struct named_section {
    const char *name;
    struct cursor content;
};

/* For a file like `model` that has these sections. It lasts until the program ends. */
Dwarf *dwarf_of_sections(Elf *model, const struct named_section *sections, size_t count);

/* Before version 0.189, libdw passes over sections that zstd has compressed. Returns the DWARF of a
   file that has some, or else NULL. */
Dwarf *dwarf_unpacked(Elf *elf);

/* NULL if it is no ELF file. It stays open until the program ends. */
Elf *open_elf(const char *path);
