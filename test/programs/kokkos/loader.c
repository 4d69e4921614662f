/* Finds and calls its tool as Kokkos 4 does, which Debian does not have. Its fences go to stdout.
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *tool;
static bool settings[256] = {true};

#define CALL(name, ...)                                                   \
    do {                                                                  \
        void (*callback)() = tool ? dlsym(tool, "kokkosp_" #name) : NULL; \
        if (callback)                                                     \
            callback(__VA_ARGS__);                                        \
    } while (0)

#define FENCED_CALL(name, ...)                                                          \
    do {                                                                                \
        if (tool && dlsym(tool, "kokkosp_" #name) && *settings)                         \
            fence("Kokkos::Tools::invoke_kokkosp_callback: Kokkos Profile Tool Fence"); \
        CALL(name, __VA_ARGS__);                                                        \
    } while (0)

static void fence(const char *label)
{
    uint64_t id = 0;
    CALL(begin_fence, label, 0, &id);
    puts("fence");
    CALL(end_fence, id);
}

static void fence_for_tool(uint32_t device)
{
    fence("Tool Requested Fence");
}

static bool has_callbacks;

bool profile_library_loaded(void) __asm__("_ZN6Kokkos5Tools20profileLibraryLoadedEv");
bool profile_library_loaded(void)
{
    return has_callbacks;
}

int main(int argc, char **argv)
{
    has_callbacks = getenv("OWN_CALLBACKS");
    const char *old = getenv("KOKKOS_PROFILE_LIBRARY"), *name = getenv("KOKKOS_TOOLS_LIBS");
    if (old)
        puts("KOKKOS_PROFILE_LIBRARY is deprecated");
    name = name ? name : old;
    if (argc > 1 && strstr(argv[1], "--kokkos-tools-libs="))
        name = strchr(argv[1], '=') + 1;
    if (name && !(tool = dlopen(name, RTLD_NOW | RTLD_GLOBAL)))
        printf("Error: Unable to load KokkosP library: %s\n", name);
    if (tool && has_callbacks)
        puts("the tool has replaced the program's callbacks");
    struct {
        void (*fence)(uint32_t), *padding[31];
    } actions = {fence_for_tool};
    CALL(request_tool_settings, 1, settings);
    CALL(provide_tool_programming_interface, 1, actions);

    uint32_t sections[2];
    CALL(create_profile_section, "first", &sections[0]);
    CALL(create_profile_section, "second", &sections[1]);
    CALL(start_profile_section, sections[0]);
    CALL(start_profile_section, sections[1]);
    CALL(stop_profile_section, sections[0]);
    FENCED_CALL(push_profile_region, "step");
    for (int i = 0; i < 3; i++) {
        uint64_t id = 0;
        FENCED_CALL(begin_parallel_for, "sweep", 0, &id);
#pragma omp parallel num_threads(2)
        for (volatile int trip = 0; trip < 2000000; trip++)
            continue;
        FENCED_CALL(end_parallel_for, id);
    }
    fence("after the sweeps");
    FENCED_CALL(pop_profile_region, 0);
    CALL(stop_profile_section, sections[1]);
    CALL(end_deep_copy, 0); /* as when a program has replaced the callback for its beginning */
    CALL(finalize_library, 0);
    fflush(stdout);
    return system("env | grep KOKKOS") < 0;
}
