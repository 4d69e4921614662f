#include "runtime/format/caches.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/format/small_file.h"

#define CACHES "/sys/devices/system/cpu/cpu0/cache/index"

static void read_fact(unsigned level, const char *name, char *text, size_t capacity)
{
    char path[sizeof CACHES + 32] = CACHES "0/";
    path[strlen(CACHES)] = "023"[level]; /* index 1 holds instructions */
    strncat(path, name, 24);
    read_small_file(path, text, capacity);
}

/* The C library may give the size of all of a socket's caches, so it comes second. */
struct cache_shape cache_shape_of(unsigned level)
{
    static const int names[] = {_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE,
                                _SC_LEVEL3_CACHE_SIZE};
    char text[4096];
    read_fact(level, "size", text, sizeof text);
    long bytes = *text ? 1024 * strtol(text, NULL, 10) : sysconf(names[level]);

    read_fact(level, "shared_cpu_map", text, sizeof text);
    long sharers = 0, processors = sysconf(_SC_NPROCESSORS_ONLN);
    for (const char *digit = text; *digit; digit++)
        sharers += __builtin_popcountl(strtoul((char[]){*digit, '\0'}, NULL, 16));
    return (struct cache_shape){bytes > 0 ? (size_t)bytes : 0,
                                sharers && processors > sharers ? (unsigned)(processors / sharers)
                                                                : 1};
}
