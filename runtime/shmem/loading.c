/* Loads shmem.so into a program that is linked with OpenSHMEM. */
#include "runtime/core/part.h"
#include "runtime/record/warning.h"
#include "runtime/shmem/calls.h"
#include "runtime/system/loaded_elf.h"

static bool start(void)
{
    /* Open MPI's; Sandia's and Cray's; the reference one. */
    static const char *const libraries[] = {"liboshmem.so", "libsma.so", "libshmem.so", NULL};
    if (!profrt_has_library(libraries))
        return false;
    const char *cause;
    __typeof__(profrt_hook_shmem) *hook = profrt_load_symbol("shmem", "profrt_hook_shmem", &cause);
    if (hook)
        hook();
    else
        profrt_warn_once_per_job("OpenSHMEM is not measured: %s", cause);
    return false; /* it has nothing more to do */
}

static struct prof_part shmem_loading = {.start = start};
PROFRT_BUILT_IN_PART(shmem_loading);
