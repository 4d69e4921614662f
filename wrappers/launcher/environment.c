#include "wrappers/launcher/environment.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "instrumentor/support/files.h"
#include "instrumentor/support/memory.h"

const char *anchor_setting(const char *variable, const char *fallback)
{
    const char *path = getenv(variable);
    path = path && *path ? path : fallback;
    char *here = path && *path != '/' ? getcwd(NULL, 0) : NULL;
    if (!here)
        return path;
    char *absolute = format_text("%s/%s", here, path);
    setenv(variable, absolute, 1);
    free(absolute);
    free(here);
    return getenv(variable);
}

static void prepend(const char *variable, const char *item)
{
    const char *rest = getenv(variable);
    char *list = rest && *rest ? format_text("%s:%s", item, rest) : format_text("%s", item);
    setenv(variable, list, 1);
    free(list);
}

/* LD_PRELOAD cannot hold a path with a space, but a search path can. */
static void preload(const char *relative)
{
    char *path = installed_path(relative), *name = strrchr(path, '/') + 1;
    if (!access(path, R_OK)) {
        bool has_space = strchr(path, ' ');
        prepend("LD_PRELOAD", has_space ? name : path);
        name[-1] = '\0';
        if (has_space)
            prepend("LD_LIBRARY_PATH", path);
    }
    free(path);
}

static bool is_off(const char *variable)
{
    static const char *const words[] = {"0", "off", "no", "false"};
    const char *value = getenv(variable);
    for (size_t i = 0; value && i < COUNT_OF(words); i++)
        if (!strcasecmp(value, words[i]))
            return true;
    return false;
}

void preload_runtime(void)
{
    /* Last first. */
    if (!is_off("PROF_OPENMP"))
        preload("lib/prof/openmp.so");
    preload("lib/libprof-mpi.so");
    preload("lib/libprof.so");
    /* AddressSanitizer would otherwise refuse to start behind a preloaded library. */
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
}
