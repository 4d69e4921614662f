/* Finds the optional parts beside libprof.so, so that an installed tree can be moved. */
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/system/arena.h"
#include "runtime/system/imports.h"
#include "runtime/system/loader.h"
#include "runtime/system/text.h"

const bool profrt_is_static = false;
void (*profrt_after_loading)(void);

const char *profrt_part_path(const char *name)
{
    Dl_info library;
    char path[PATH_MAX];
    if (!dladdr((void *)profrt_part_path, &library) || !realpath(library.dli_fname, path))
        return NULL;
    char *file = strrchr(path, '/');
    profrt_format(file, sizeof path - (size_t)(file - path), "/prof/%s.so", name);
    return profrt_copy_text(path, strlen(path));
}

void *profrt_load_symbol(const char *name, const char *symbol, const char **cause)
{
    const char *path = profrt_part_path(name);
    if (!path || access(path, F_OK)) {
        *cause = "prof was built without the library that this needs; ./configure names it";
        return NULL;
    }
    const void *last = profrt_last_library();
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    profrt_bind_imports_after(last);
    if (profrt_after_loading)
        profrt_after_loading();
    void *address = library ? dlsym(library, symbol) : NULL;
    if (!address) {
        const char *error = dlerror();
        *cause = profrt_copy_text(error, strlen(error));
    }
    return address;
}
