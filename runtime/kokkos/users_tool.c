#include "runtime/kokkos/users_tool.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>

#include "runtime/system/text.h"

struct users_tool users_tool;

static void *library;
static struct kokkos_actions kokkos;
static bool wants_fences;
static __thread bool is_fencing;

bool users_tool_load(const char *libraries)
{
    char path[PATH_MAX];
    profrt_format(path, sizeof path, "%.*s", (int)strcspn(libraries, ";"), libraries);
    if (!(library = dlopen(path, RTLD_NOW | RTLD_GLOBAL)))
        return false;
#define X(type, name) users_tool.name = (type *)dlsym(library, "kokkosp_" #name);
    MEASURED_CALLBACKS(X)
#undef X
    return true;
}

/* Kokkos's dlsym runs the resolver, and so gets the user's tool's own function, or NULL. */
#define X(name)                                                                   \
    __attribute__((used)) static kokkos_plain *find_##name(void)                  \
    {                                                                             \
        return library ? (kokkos_plain *)dlsym(library, "kokkosp_" #name) : NULL; \
    }                                                                             \
    __attribute__((visibility("default"), ifunc("find_" #name))) kokkos_plain kokkosp_##name;
OTHER_CALLBACKS(X)
#undef X

void kokkosp_request_tool_settings(uint32_t count, struct kokkos_settings *settings)
{
    if (users_tool.request_tool_settings)
        users_tool.request_tool_settings(count, settings);
    wants_fences = settings->requires_global_fencing;
    settings->requires_global_fencing = false;
}

void kokkosp_provide_tool_programming_interface(uint32_t count, struct kokkos_actions actions)
{
    kokkos = actions;
    if (users_tool.provide_tool_programming_interface)
        users_tool.provide_tool_programming_interface(count, actions);
}

void users_tool_fence(void)
{
    if (!wants_fences || !kokkos.fence)
        return;
    is_fencing = true;
    kokkos.fence(0);
    is_fencing = false;
}

const char *users_tool_fence_label(const char *label)
{
    return is_fencing ? "Kokkos::Tools::invoke_kokkosp_callback: Kokkos Profile Tool Fence" : label;
}
