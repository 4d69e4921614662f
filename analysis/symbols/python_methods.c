#include "analysis/symbols/python_methods.h"

#include <ctype.h>

#include "analysis/symbols/sections.h"

/* A PyMethodDef holds a name, a function, flags and a text, in a word each. */
enum {
    WORD = 8,
    CONVENTIONS = 0x8F, /* METH_VARARGS, KEYWORDS, NOARGS, O and FASTCALL */
    ALL_FLAGS = 0x3FF,
};

static bool is_identifier(struct cursor in)
{
    size_t length = 0;
    while (length < cursor_left(&in) && (isalnum(in.next[length]) || in.next[length] == '_'))
        length++;
    return length && length < cursor_left(&in) && !in.next[length];
}

static bool are_flags(struct cursor in)
{
    uint64_t flags = 0;
    if (cursor_left(&in) >= WORD)
        memcpy(&flags, in.next, WORD);
    return flags & CONVENTIONS && flags <= ALL_FLAGS;
}

/* The linker sorts the relocations that need no symbol by their places. */
void find_python_methods(Elf *elf, range_list *methods)
{
    Elf_Data *relocations = elf_getdata(section_named(elf, ".rela.dyn"), NULL);
    Elf_Scn *code = section_named(elf, ".text");
    GElf_Rela name, function;
    for (int i = 0;
         gelf_getrela(relocations, i, &name) && gelf_getrela(relocations, i + 1, &function); i++) {
        uint64_t start = (uint64_t)function.r_addend, text = (uint64_t)name.r_addend;
        if (!GELF_R_SYM(name.r_info) && !GELF_R_SYM(function.r_info) &&
            function.r_offset == name.r_offset + WORD &&
            section_holds(code, start, &(GElf_Shdr){0}) &&
            are_flags(bytes_at_address(elf, function.r_offset + WORD)) &&
            is_identifier(bytes_at_address(elf, text)))
            APPEND(*methods, (struct range){start, start + 1, text});
    }
    ranges_sort(methods);
}
