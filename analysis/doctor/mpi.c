/* prof doctor: which MPIs can be measured here. It starts no job, which a login node may forbid. */
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "analysis/doctor/checkup.h"
#include "config.h"
#include "instrumentor/support/files.h"
#include "instrumentor/support/memory.h"

#if HAVE_MPI
static const struct {
    const char *part, *soname;
} flavours[] = {
#include "mpi_flavours.h"
};

/* Returns what was found, or why the MPI cannot be measured. */
static char *examine_flavour(size_t i, bool *works)
{
    static char version[1 << 16];
    char *relative = format_text("lib/prof/%s", flavours[i].part), *part = installed_path(relative);
    void *library = dlopen(flavours[i].soname, RTLD_LAZY | RTLD_LOCAL);
    int (*ask)(char *, int *) = library ? dlsym(library, "PMPI_Get_library_version") : NULL;
    *works = ask && !access(part, R_OK) && !ask(version, &(int){0});
    for (char *tab = version; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    char *text =
        *works ? format_text("%.*s (%s)", (int)strcspn(version, ",\n"), version, flavours[i].soname)
        : ask  ? format_text("%s is missing; build or install prof again", part)
               : format_text("%s is not on the library path; load its module", flavours[i].soname);
    free(relative);
    free(part);
    return text;
}

static struct diagnosis examine_mpi(void)
{
    struct diagnosis diagnosis = {.detail =
                                      copy_text("the wrappers stand in for " CONFIGURED_MPICC)};
    for (size_t i = 0; i < COUNT_OF(flavours); i++) {
        bool works;
        char *found = examine_flavour(i, &works), *before = diagnosis.detail;
        diagnosis.detail = format_text("%s%s%s", before,
                                       !i      ? ": "
                                       : works ? "; also "
                                               : "; ",
                                       found);
        diagnosis.works |= works && !i;
        free(found);
        free(before);
    }
    return diagnosis;
}
#else
static struct diagnosis examine_mpi(void)
{
    return (struct diagnosis){false, copy_text("prof was built without MPI; configure it with "
                                               "--with-mpi=DIR or MPICC=COMPILER")};
}
#endif

static const struct checkup mpi_checkup = {"MPI", examine_mpi};
REGISTER(checkup, mpi_checkup);
