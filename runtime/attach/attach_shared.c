/* Libraries look in the environment for a tool to load. We answer their getenv and set nothing, so
   the program and its children keep their environment, and a library may come at any time. */
#include "runtime/attach/attach.h"

#include <errno.h>
#include <stdlib.h>

#include "runtime/core/part.h"
#include "runtime/format/scan.h"
#include "runtime/record/settings.h"
#include "runtime/system/imports.h"
#include "runtime/system/loaded_elf.h"
#include "runtime/system/module.h"

/* A variable that is asked for, or the start of a library's name. */
struct sign {
    const char *text, *part;
    const bool *is_wanted;
    const char *proof; /* a constant of the library that would load the tool; others ask too */
};

#define KOKKOS_PROOF "Unable to load KokkosP library"

static const struct sign variables[] = {
    {"KOKKOS_TOOLS_LIBS", "kokkos", &profrt_settings.annotations, KOKKOS_PROOF},
    {"KOKKOS_PROFILE_LIBRARY", "kokkos", &profrt_settings.annotations, KOKKOS_PROOF},
    {"INTEL_LIBITTNOTIFY64", "itt", &profrt_settings.annotations, "__itt_api_init"},
    {"CALI_CONFIG_FILE", "caliper", &profrt_settings.annotations, NULL},
    {0}};

static const struct sign libraries[] = {
    {"libcaliper.so", "caliper", &profrt_settings.annotations, NULL},
    {"libjli.so", "java", &profrt_settings.jit, NULL},
    {"libjvm.so", "java", &profrt_settings.jit, NULL},
    {"libjulia.so", "julia", &profrt_settings.jit, NULL},
    {0}};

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

static const char *answer(const struct sign *sign, const char *name)
{
    bool is_meant = profrt_start() && *sign->is_wanted && !is_of_thread_library(name) &&
                    (!sign->proof || profrt_has_constant_beside(name, sign->proof));
    return is_meant ? attach(sign, name) : NULL;
}

char *getenv(const char *name)
{
    /* A library's resolver may ask before we are relocated, when there is no environment yet. */
    static const void *const volatile self = (const void *)&self;
    if (self != (const void *)&self)
        return NULL;
    /* A library's getenv may have a probe in it, or allocate. */
    if (profrt_busy)
        return secure_getenv(name);
    for (const struct sign *sign = variables; sign->text; sign++) {
        const char *value = is_same_text(name, sign->text) ? answer(sign, name) : NULL;
        if (value)
            return (char *)value;
    }
    static char *(*_Atomic next)(const char *name);
    if (!next)
        next = (char *(*)(const char *))profrt_next_definition("getenv") ?: secure_getenv;
    return next(name);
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
    unsigned found = 0;
    dl_iterate_phdr(note_library, &found);
    for (; found; found &= found - 1)
        attach(&libraries[__builtin_ctz(found)], NULL);
    return false; /* it has nothing more to do */
}

static struct prof_part attaching = {.start = start};
PROFRT_BUILT_IN_PART(attaching);
