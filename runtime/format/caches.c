#include "runtime/format/caches.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CACHES "/sys/devices/system/cpu/cpu0/cache/index"

/* With direct system calls, which I/O trackers do not see. */
static void read_fact(unsigned level, const char *name, char *text, size_t capacity)
{
    char path[sizeof CACHES + 32] = CACHES "0/";
    path[strlen(CACHES)] = "023"[level]; /* index 1 holds instructions */
    strncat(path, name, 24);
    long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long size = file < 0 ? 0 : syscall(SYS_read, file, text, capacity - 1);
    text[size > 0 ? size : 0] = '\0';
    if (file >= 0)
        syscall(SYS_close, file);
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
