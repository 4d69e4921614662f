/* Libraries look in the environment for a tool to load. We answer their getenv and set nothing, so
   the program and its children keep their environment, and a library may come at any time. */
#include "runtime/attach/attach.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "runtime/core/part.h"
#include "runtime/format/scan.h"
#include "runtime/record/settings.h"
#include "runtime/system/loaded_elf.h"
#include "runtime/system/module.h"

/* A variable that is asked for, or the start of a library's name. */
struct sign {
    const char *text, *part;
    const bool *is_wanted;
};

static const struct sign variables[] = {
    {"KOKKOS_TOOLS_LIBS", "kokkos", &profrt_settings.annotations},
    {"KOKKOS_PROFILE_LIBRARY", "kokkos", &profrt_settings.annotations},
    {"INTEL_LIBITTNOTIFY64", "itt", &profrt_settings.annotations},
    {"CALI_CONFIG_FILE", "caliper", &profrt_settings.annotations},
    {0}};

static const struct sign libraries[] = {{"libcaliper.so", "caliper", &profrt_settings.annotations},
                                        {"libjli.so", "java", &profrt_settings.jit},
                                        {"libjvm.so", "java", &profrt_settings.jit},
                                        {"libjulia.so", "julia", &profrt_settings.jit},
                                        {0}};

static char *(*next_getenv)(const char *name);

static const char *attach(const struct sign *sign, const char *variable)
{
    const char *cause;
    int error = errno;
    prof_attacher *attacher =
        *sign->is_wanted ? (prof_attacher *)profrt_load_symbol(sign->part, "profrt_attach", &cause)
                         : NULL;
    const char *value = attacher ? attacher(variable) : NULL;
    errno = error;
    return value;
}

/* The program may have a strcmp of its own, with a probe in it. */
static bool is_same_text(const volatile char *text, const char *other)
{
    while (*other && *text == *other)
        text++, other++;
    return *text == *other;
}

/* They hold ITT too, but mark nothing that we record. */
static bool is_of_thread_library(const char *text)
{
    static const char *const names[] = {"libomp", "libiomp", "libtbb", NULL};
    const char *module = profrt_place_of(text).module;
    return module && profrt_library_is_among(module, names);
}

char *getenv(const char *name)
{
    for (const struct sign *sign = variables; sign->text; sign++) {
        const char *value =
            is_same_text(name, sign->text) && profrt_start() && !is_of_thread_library(name)
                ? attach(sign, name)
                : NULL;
        if (value)
            return (char *)value;
    }
    /* An allocator may ask before it is found, and it may be the program's own. */
    return next_getenv && !profrt_busy ? next_getenv(name) : secure_getenv(name);
}

static int note_library(struct dl_phdr_info *module, size_t size, void *found)
{
    (void)size;
    for (const struct sign *sign = libraries; sign->text; sign++)
        if (scan_has_prefix(basename(module->dlpi_name), sign->text))
            *(unsigned *)found |= 1U << (sign - libraries);
    return 0;
}

static bool start(void)
{
    next_getenv = (char *(*)(const char *))dlsym(RTLD_NEXT, "getenv");
    unsigned found = 0;
    dl_iterate_phdr(note_library, &found);
    for (; found; found &= found - 1)
        attach(&libraries[__builtin_ctz(found)], NULL);
    return false; /* it has nothing more to do */
}

static struct prof_part attaching = {.start = start};
PROFRT_BUILT_IN_PART(attaching);
