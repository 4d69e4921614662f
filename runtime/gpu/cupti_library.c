#include "runtime/gpu/cupti_library.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "runtime/format/scan.h"

enum {
    BUILT_MAJOR = CUDA_VERSION / 1000,
    OLDEST_MAJOR = 11
};

static void *library;

struct search {
    const char *prefix, *path;
};

static int has_prefix(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    if (scan_has_prefix(basename(object->dlpi_name), search->prefix))
        search->path = object->dlpi_name;
    return search->path != NULL;
}

static const char *loaded_path(const char *prefix)
{
    struct search search = {prefix, NULL};
    dl_iterate_phdr(has_prefix, &search);
    return search.path;
}

/* The newest CUDA that the driver can run. */
static int major_of_driver(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    CUresult (*get_version)(int *) = driver ? dlsym(driver, "cuDriverGetVersion") : NULL;
    int version = 0;
    return get_version && !get_version(&version) && version ? version / 1000 : BUILT_MAJOR;
}

/* On the library path, and then where CUDA's toolkit and its Python wheels keep it. */
static void *open_major(int major)
{
    static const char *const places[] = {"", "../extras/CUPTI/lib64/", "../../cuda_cupti/lib/"};
    char name[32], path[PATH_MAX];
    snprintf(name, sizeof name, "libcupti.so.%d%s", major, major == OLDEST_MAJOR ? ".8" : "");
    const char *runtime = loaded_path("libcudart.so");
    void *found = dlopen(name, RTLD_LAZY);
    for (size_t i = 0; !found && runtime && i < sizeof places / sizeof *places; i++) {
        snprintf(path, sizeof path, "%.*s%s%s", (int)(basename(runtime) - runtime), runtime,
                 places[i], name);
        found = dlopen(path, RTLD_LAZY);
    }
    return found;
}

const char *cupti_load(void)
{
    static char cause[128];
    /* A process can use only one. */
    const char *in_use = loaded_path("libcupti");
    library = in_use ? dlopen(in_use, RTLD_LAZY) : NULL;
    int newest = major_of_driver();
    for (int major = newest; !library && major >= OLDEST_MAJOR; major--)
        library = open_major(major);
    dlerror();
    snprintf(cause, sizeof cause,
             "found no libcupti of CUDA %d or older; add its directory to LD_LIBRARY_PATH", newest);
    return library ? NULL : cause;
}

static CUptiResult lacking(void)
{
    return CUPTI_ERROR_API_NOT_IMPLEMENTED;
}

void *cupti_find(const char *function)
{
    void *found = dlsym(library, function);
    dlerror();
    return found ?: (void *)lacking;
}
