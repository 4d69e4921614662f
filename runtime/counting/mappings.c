#include "runtime/counting/mappings.h"

#include <stddef.h>
#include <string.h>

#include "runtime/core/system.h"

enum {
    MOST_RANGES = 1024,
    MOST_MAP_BYTES = 16 << 20
};

static struct range {
    uintptr_t start, end;
} fixed[MOST_RANGES];
static size_t fixed_count;

/* Not strtoul, since the program may be in the middle of setting its locale. */
static uintptr_t read_address(const char **at)
{
    uintptr_t address = 0;
    for (; **at >= '0'; ++*at)
        address = address << 4 | (uintptr_t)(**at >= 'a' ? **at - 'a' + 10 : **at - '0');
    ++*at;
    return address;
}

/* line := start "-" end " " permissions " " offset " " device " " inode [name] */
static bool look_up(uintptr_t address)
{
    static char map[MOST_MAP_BYTES];
    map[profrt_read_file("/proc/self/maps", map, sizeof map)] = '\0';
    for (char *line = map, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        const char *at = line;
        struct range range = {.start = read_address(&at)};
        range.end = read_address(&at);
        if (address < range.start || address >= range.end)
            continue;
        if (strncmp(at + 1, "-xp", 3) != 0 || !(strchr(at, '/') || strstr(at, "[vdso]")))
            return true;
        fixed_count %= MOST_RANGES;
        fixed[fixed_count++] = range;
        return false;
    }
    return true;
}

bool code_may_change(uintptr_t address)
{
    for (const struct range *range = fixed; range < fixed + fixed_count; range++)
        if (address >= range->start && address < range->end)
            return false;
    return look_up(address);
}

void forget_mappings(void)
{
    fixed_count = 0;
}
