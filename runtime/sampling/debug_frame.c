#include "runtime/sampling/debug_frame.h"

#include <elf.h>
#include <stdatomic.h>
#include <string.h>

#include "runtime/format/pages.h"
#include "runtime/format/search.h"
#include "runtime/sampling/inflate.h"
#include "runtime/system/elf_file.h"

/* How an entry begins, in DWARF's 32-bit format. */
struct head {
    uint32_t size;   /* of what follows it */
    uint32_t common; /* an offset in the section, or IS_COMMON */
    uint64_t routine;
};

#define IS_COMMON UINT32_MAX

static struct table {
    atomic_flag is_claimed;
    struct debug_frame_entry *entries;
    _Atomic size_t count;
} tables[MOST_MODULES];

/* Shell's sort, since qsort may allocate. */
static void sort(struct debug_frame_entry *entries, size_t count)
{
    for (size_t gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : gap * 5 / 11;
        for (size_t i = gap; i < count; i++) {
            struct debug_frame_entry moved = entries[i];
            size_t at = i;
            for (; at >= gap && entries[at - gap].routine > moved.routine; at -= gap)
                entries[at] = entries[at - gap];
            entries[at] = moved;
        }
    }
}

/* As -gz leaves it. No entry is as short as that header's first word. NULL if it is damaged. */
static const char *decompressed(const char *section, size_t *size)
{
    Elf64_Chdr header;
    if (!section || *size < sizeof header ||
        ((Elf64_Chdr *)memcpy(&header, section, sizeof header))->ch_type != ELFCOMPRESS_ZLIB)
        return section;
    char *whole = pages_new(header.ch_size);
    bool is_read = whole && inflate_whole(section + sizeof header, *size - sizeof header, whole,
                                          header.ch_size);
    *size = header.ch_size;
    return is_read ? whole : NULL;
}

static void make_table(struct table *table, const struct module *module)
{
    size_t size = 0, count = 0;
    const char *section =
        decompressed(profrt_map_section(module->path, ".debug_frame", &size), &size);
    struct head head;
    if (!section || !(table->entries = pages_new(size / sizeof head * sizeof *table->entries)))
        return;
    for (size_t at = 0; at + sizeof head <= size; at += sizeof head.size + head.size) {
        memcpy(&head, section + at, sizeof head);
        if (sizeof head.size + head.size < sizeof head && head.common != IS_COMMON)
            break; /* zstd has compressed it, or it is damaged */
        /* The linker moves what it discards to 0. */
        if (head.common < size && head.routine)
            table->entries[count++] =
                (struct debug_frame_entry){module->bias + head.routine, (uintptr_t)section + at,
                                           (uintptr_t)section + head.common};
    }
    sort(table->entries, count);
    table->count = count;
}

bool debug_frame_find(const struct module *module, uintptr_t address,
                      struct debug_frame_entry *found)
{
    struct table *table = &tables[module->number];
    if (*module->path == '/' && !atomic_flag_test_and_set(&table->is_claimed))
        make_table(table, module);
    size_t before = COUNT_WHILE(i, table->count, table->entries[i].routine <= address);
    if (before)
        *found = table->entries[before - 1];
    return before;
}
