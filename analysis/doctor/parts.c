/* prof doctor: the parts that attach to other libraries. They need nothing of those to be built. */
#include <unistd.h>

#include "analysis/doctor/checkup.h"
#include "instrumentor/support/files.h"
#include "instrumentor/support/memory.h"

static struct diagnosis examine_part(const char *file, const char *detail)
{
    char *part = installed_path(file);
    struct diagnosis diagnosis = {.works = !access(part, R_OK)};
    diagnosis.detail = diagnosis.works
                           ? copy_text(detail)
                           : format_text("%s is missing; build or install prof again", part);
    free(part);
    return diagnosis;
}

static struct diagnosis examine_kokkos(void)
{
    return examine_part("lib/prof/kokkos.so",
                        "3.4 and later; also Caliper's and ITT's annotations");
}

static struct diagnosis examine_jit(void)
{
    return examine_part("lib/prof/java.so", "samples name their methods, with no flag");
}

static const struct checkup kokkos_checkup = {"Kokkos", examine_kokkos};
REGISTER(checkup, kokkos_checkup);
static const struct checkup jit_checkup = {"Java, Julia", examine_jit};
REGISTER(checkup, jit_checkup);
