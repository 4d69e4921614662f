#include "runtime/counting/fixed_code.h"

#include <stddef.h>
#include <string.h>

#include "runtime/system/mappings.h"

enum {
    MOST_RANGES = 1024
};

static struct range {
    uintptr_t start, end;
} fixed[MOST_RANGES];
static size_t fixed_count;

static bool look_up(uintptr_t address)
{
    static struct prof_mapping_reader reader;
    if (!profrt_mappings_open(&reader))
        return true;
    struct prof_mapping found = {0};
    while (found.end <= address && profrt_mappings_next(&reader, &found))
        continue;
    profrt_mappings_close(&reader);
    if (address < found.start || address >= found.end || !found.is_code || found.is_writable ||
        found.is_shared || !(strchr(found.path, '/') || !strcmp(found.path, "[vdso]")))
        return true;
    fixed_count %= MOST_RANGES;
    fixed[fixed_count++] = (struct range){found.start, found.end};
    return false;
}

bool code_may_change(uintptr_t address)
{
    for (const struct range *range = fixed; range < fixed + fixed_count; range++)
        if (address >= range->start && address < range->end)
            return false;
    return look_up(address);
}

void forget_fixed_code(void)
{
    fixed_count = 0;
}
