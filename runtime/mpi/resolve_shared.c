/* Finds which MPI the process has, and loads the library that was built for that one. Uses only
   libc, and does nothing before the first MPI call, so it may be preloaded into any process. */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/mpi/entry.h"

/* Unlike PMPI_Init, no tool defines it. */
#define SIGN_OF_MPI "PMPI_Get_version"

static const struct {
    const char *part, *soname;
} flavours[] = {
#include "mpi_flavours.h"
};

struct search {
    size_t skipped;
    const char *path;
};

static int take_path(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    search->path = object->dlpi_name;
    return !search->skipped--;
}

static void *find_in(const char *path, const char *symbol)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    void *address = library ? dlsym(library, symbol) : NULL;
    if (library)
        dlclose(library);
    return address;
}

static Dl_info object_at(const void *address)
{
    Dl_info object = {0};
    dladdr(address, &object);
    return object;
}

/* An interpreter loads MPI with RTLD_LOCAL, out of sight of RTLD_NEXT. */
static void *find_next(const char *symbol)
{
    void *address = dlsym(RTLD_NEXT, symbol);
    for (size_t i = 1; !address; i++) {
        struct search search = {.skipped = i};
        if (!dl_iterate_phdr(take_path, &search))
            break;
        address = find_in(search.path, symbol);
        if (address && object_at(address).dli_fbase == object_at(flavours).dli_fbase)
            address = NULL;
    }
    return address;
}

static void warn_unmeasured(const char *cause, const char *subject)
{
    void (*warn)(const char *, ...) = dlsym(RTLD_DEFAULT, "profrt_warn_once_per_job");
    if (warn)
        warn("MPI calls are not measured: %s%s", cause, subject);
}

static void *load_part(const char *part)
{
    char path[PATH_MAX + 64];
    if (!realpath(object_at(flavours).dli_fname, path))
        return NULL;
    snprintf(strrchr(path, '/'), 64, "/prof/%s", part);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        warn_unmeasured("", dlerror());
    return library ? dlsym(library, "profrt_mpi_prepare") : NULL;
}

/* NULL for an unknown MPI, or for the stubs that serial builds of MPI programs have. */
static __typeof__(profrt_mpi_prepare) *find_preparer(void)
{
    static void *_Atomic preparer;
    static atomic_bool is_settled;
    void *sign = is_settled ? NULL : find_next(SIGN_OF_MPI);
    if (!sign)
        return preparer;
    size_t i = 0, count = sizeof flavours / sizeof *flavours;
    while (i < count && find_in(flavours[i].soname, SIGN_OF_MPI) != sign)
        i++;
    if (i < count)
        preparer = load_part(flavours[i].part);
    else
        warn_unmeasured("configure prof with the MPICC that links ", object_at(sign).dli_fname);
    is_settled = true;
    return preparer;
}

/* A program may look for MPI through weak symbols, and find only these. */
static mpi_word answer_no(const struct mpi_entry *entry, mpi_word *words)
{
    (void)entry;
    memset((void *)words[0], 0, sizeof(int)); // NOLINT(performance-no-int-to-ptr)
    return 0;
}

static mpi_word fail_call(const struct mpi_entry *entry, mpi_word *words)
{
    (void)words;
    return entry->word_count ? 1 : 0;
}

mpi_handler *profrt_mpi_resolve(struct mpi_entry *entry, const struct mpi_symbol *symbol)
{
    entry->next = (void (*)(void))find_next(symbol->symbol);
    __typeof__(profrt_mpi_prepare) *prepare = entry->next ? find_preparer() : NULL;
    dlerror();
    if (entry->next)
        return prepare ? prepare(entry, symbol) : mpi_forward;
    bool asks_for_mpi =
        !strcmp(symbol->name, "MPI_Initialized") || !strcmp(symbol->name, "MPI_Finalized");
    return asks_for_mpi ? answer_no : fail_call;
}
