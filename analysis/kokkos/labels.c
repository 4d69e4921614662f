/* A kernel that has no label goes by its functor's type, which an older Kokkos leaves mangled. */
#include <ctype.h>

#include "analysis/readers/open.h"
#include "analysis/symbols/demangle.h"

/* Nested, local, or a plain name after its length. A tag may follow a slash. */
static char *demangle_functor(const char *label)
{
    if (!isdigit((unsigned char)*label) && *label != 'N' && *label != 'Z')
        return NULL;
    const char *tag = strchr(label, '/');
    char *symbol = format_text("%.*s", (int)strcspn(label, "/"), label);
    char *functor = demangle_cxx(symbol), *tag_name = tag ? demangle_cxx(tag + 1) : NULL;
    char *name = functor && (tag_name || !tag)
                     ? format_text("%s%s%s", functor, tag ? "/" : "", tag ? tag_name : "")
                     : NULL;
    free(symbol);
    free(functor);
    free(tag_name);
    return name;
}

static void name_kernels(struct run *run)
{
    FOR_EACH (region, run->regions) {
        char *name = region->kind == KIND_KOKKOS ? demangle_functor(region->name) : NULL;
        if (name)
            region->name = run_own(run, name);
    }
}

static const struct model_extension kokkos_labels = {.run_opened = name_kernels};
REGISTER(model_extension, kokkos_labels);
