/* prof doctor: which OpenMP runtimes are here to be measured. */
#include <dlfcn.h>
#include <unistd.h>

#include "analysis/doctor/checkup.h"
#include "config.h"
#include "instrumentor/support/files.h"
#include "instrumentor/support/memory.h"

static const char *state_of(const char *library, const char *needed_symbol)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    return !handle                        ? "is not on the library path"
           : dlsym(handle, needed_symbol) ? "can be measured"
                                          : "is too old, or was built without tool support";
}

static struct diagnosis examine_openmp(void)
{
    char *part = installed_path("lib/prof/openmp.so");
    struct diagnosis diagnosis = {.works = !access(part, R_OK)};
    diagnosis.detail =
        !diagnosis.works
            ? format_text("%s is missing; build or install prof again", part)
            : format_text("gcc's libgomp %s; LLVM's libomp %s%s",
                          state_of("libgomp.so.1", "GOMP_parallel"),
                          state_of("libomp.so.5", "ompt_start_tool"),
                          HAVE_ELFUTILS ? "" : "; constructs have no lines without elfutils");
    free(part);
    return diagnosis;
}

static const struct checkup openmp_checkup = {"OpenMP", examine_openmp};
REGISTER(checkup, openmp_checkup);
