/* Finds the process's MPI, and loads the library that measures it. Uses only libc, and does nothing
   before the first MPI call, so it may be preloaded into any process. */
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/format/scan.h"
#include "runtime/mpi/entry.h"
#include "runtime/mpi/lookup.h"

/* Unlike PMPI_Init, no tool defines it. Nor do the stubs that serial builds of MPI programs have.
 */
#define SIGN_OF_MPI "PMPI_Get_version"

static void *mpi_library;
static __typeof__(profrt_mpi_prepare) *prepare;

/* A program has copies of the variables that it uses, and the library then uses those too. */
static void *find_in_mpi(const char *symbol)
{
    void *address = real_dlsym(mpi_library, symbol);
    bool is_routine = scan_has_prefix(symbol, "PMPI_");
    bool is_fortrans = strstr(symbol, "_F") || strstr(symbol, "f_") || strstr(symbol, "fortran");
    if (!is_routine && (address || is_fortrans))
        address = real_dlsym(RTLD_DEFAULT, symbol) ?: address ?: find_next(symbol);
    dlerror();
    return address;
}

static void *find_in_library(const char *symbol)
{
    return real_dlsym(mpi_library, symbol);
}

static bool is_in_mpi(const void *address, const char *routine)
{
    static const char *const libraries[] = {"libmpi", "libprof-mpi", "mca_"};
    Dl_info object = object_at(address);
    if (!object.dli_fname)
        return false;
    bool is_mpis = object.dli_fbase == object_at(prepare).dli_fbase ||
                   object.dli_fbase == object_at(find_in(object.dli_fname, routine)).dli_fbase ||
                   object.dli_fbase == object_at(find_next("pmpi_init_")).dli_fbase;
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
        is_mpis |= scan_has_prefix(basename(object.dli_fname), libraries[i]);
    dlerror();
    return is_mpis;
}

static void attach(void)
{
    char path[PATH_MAX + 64];
    /* Never closed, since its addresses are kept. */
    mpi_library = dlopen(object_at(find_next(SIGN_OF_MPI)).dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (!mpi_library || !realpath(object_at(attach).dli_fname, path))
        return;
    snprintf(strrchr(path, '/'), 64, "/prof/mpi.so");
    void *part = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!part) {
        fprintf(stderr, "prof: MPI calls are not measured: %s\n", dlerror());
        return;
    }
    ((__typeof__(profrt_mpi_attach) *)real_dlsym(part, "profrt_mpi_attach"))(find_in_mpi,
                                                                             is_in_mpi);
    ((__typeof__(profrt_mpi_hide_missing) *)real_dlsym(part, "profrt_mpi_hide_missing"))(
        find_in_library);
    prepare = real_dlsym(part, "profrt_mpi_prepare");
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
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    entry->next = (void (*)(void))find_next(symbol->symbol);
    if (entry->next && find_next(SIGN_OF_MPI))
        pthread_once(&once, attach);
    dlerror();
    if (entry->next)
        return prepare ? prepare(entry, symbol) : mpi_forward;
    bool asks_for_mpi =
        !strcmp(symbol->name, "MPI_Initialized") || !strcmp(symbol->name, "MPI_Finalized");
    return asks_for_mpi ? answer_no : fail_call;
}
