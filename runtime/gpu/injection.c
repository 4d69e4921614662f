/* CUDA's driver and NVTX each load the library that a variable names. This names ours, but only in
   a process that may come to use CUDA, so that any other keeps its environment. */
#include <string.h>
#include <unistd.h>

#include "runtime/core/part.h"
#include "runtime/format/scan.h"
#include "runtime/record/settings.h"
#include "runtime/system/loaded_elf.h"
#include "runtime/system/text.h"

static bool has_driver(void)
{
    return !access("/dev/nvidiactl", F_OK) || !access("/proc/driver/nvidia", F_OK) ||
           !access("/dev/dxg", F_OK); /* under WSL */
}

static int is_cuda(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size, (void)data;
    static const char *const cuda[] = {"libcuda.so", "libcudart.so", NULL};
    return profrt_library_is_among(module->dlpi_name, cuda);
}

/* A static CUDA runtime reaches the driver that way, and so do interpreters and plug-ins. */
static int calls_dlopen(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size, (void)data;
    static const char *const definers[] = {"libc.so", "libdl.so", "ld-", NULL};
    if (profrt_library_is_among(module->dlpi_name, definers) ||
        profrt_library_is_ours(module->dlpi_name))
        return false;
    const char *names = profrt_dynamic_address(module, DT_STRTAB);
    return names &&
           memmem(names, profrt_dynamic_number(module, DT_STRSZ), "dlopen", sizeof "dlopen");
}

/* Not by setenv, which shells replace, and which may free what another thread is reading. */
static void name_part(const char *assignment, const char *part)
{
    size_t count = 0;
    for (; environ && environ[count]; count++)
        if (scan_has_prefix(environ[count], assignment))
            return;
    const char *path = profrt_part_path(part);
    if (!path || access(path, R_OK))
        return;
    size_t size = strlen(assignment) + strlen(path) + 1;
    char *entry = profrt_allocate(size), **entries = profrt_allocate((count + 2) * sizeof *entries);
    if (!entry || !entries)
        return;
    for (size_t i = 0; i < count; i++)
        entries[i] = environ[i];
    entries[count] = profrt_format(entry, size, "%s%s", assignment, path);
    __atomic_store_n(&environ, entries, __ATOMIC_RELEASE);
}

static bool start(void)
{
    if (profrt_settings.gpu &&
        (dl_iterate_phdr(is_cuda, NULL) || (has_driver() && dl_iterate_phdr(calls_dlopen, NULL)))) {
        name_part("CUDA_INJECTION64_PATH=", "gpu");
        name_part("NVTX_INJECTION64_PATH=", "nvtx");
    }
    return false; /* it has nothing more to do */
}

static struct prof_part injection = {.start = start};
PROFRT_BUILT_IN_PART(injection);
