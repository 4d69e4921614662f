/* Finds the real libgomp. Usually it follows this library in the loader's search. But plugins that
   were opened privately may each bring their own, and a team of one must not meet another's calls.
 */
#include <dlfcn.h>
#include <errno.h>

#include "runtime/core/thread.h"
#include "runtime/openmp/gomp_calls.h"
#include "runtime/system/module.h"

const struct gomp *_Atomic profgomp_of_process;

static struct prof_map by_address, by_module;

/* For a call that was a jump, and so seems to come from a module without OpenMP. */
static const struct gomp *_Atomic latest;

static const struct gomp *look_up(void *scope)
{
    Dl_info library, other;
    if (!dladdr(dlsym(scope, "GOMP_barrier"), &library))
        return NULL;
    /* Never closed, so that these addresses stay good. */
    dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    static struct gomp spare;
    struct gomp *gomp = profrt_allocate(sizeof *gomp);
    if (!gomp)
        gomp = &spare;
#define X(name, ...) gomp->name = (__typeof__(gomp->name))dlsym(scope, #name);
    GOMP_CALLS(X)
    GOMP_QUERIES(X)
#undef X
    gomp->reports_itself =
        dladdr(dlsym(scope, "__kmpc_fork_call"), &other) && other.dli_fbase == library.dli_fbase;
    latest = gomp;
    return gomp;
}

static const struct gomp *remember(struct prof_map *map, uint64_t key, const struct gomp *gomp)
{
    profrt_map_keep(map, key, (void *)gomp);
    return gomp;
}

/* A worker finds its master's answer, and so keeps out of the loader, whose lock the master holds
   if the region is in a constructor. */
static const struct gomp *gomp_of_module(const struct prof_module *module)
{
    uint64_t key = site_finish_key((uintptr_t)module);
    const struct gomp *gomp = profrt_map_find(&by_module, key);
    if (gomp)
        return gomp;
    void *scope = NULL;
    if ((gomp = look_up(RTLD_NEXT))) {
        if (!by_module.count)
            profgomp_of_process = gomp;
    } else if (module && (scope = dlopen(module->path, RTLD_LAZY | RTLD_NOLOAD))) {
        gomp = look_up(scope);
        dlclose(scope);
    }
    dlerror();
    return remember(&by_module, key, gomp);
}

const struct gomp *profgomp_find(const void *address)
{
    uint64_t key = site_finish_key((uintptr_t)address);
    const struct gomp *gomp = profrt_map_find(&by_address, key);
    if (gomp)
        return gomp;
    int saved_errno = errno;
    profrt_busy++;
    gomp = remember(&by_address, key, gomp_of_module(profrt_module_at(address)));
    /* Failing all else, the libgomp that is loaded under its usual name. */
    void *usual = gomp || latest ? NULL : dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (usual)
        look_up(usual);
    profrt_busy--;
    errno = saved_errno;
    return gomp ? gomp : latest;
}
