/* CUDA's driver and NVTX each load the library that a variable names. This names ours, but only in
   a process that may come to use CUDA, so that any other keeps its environment. */
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/part.h"
#include "runtime/core/settings.h"
#include "runtime/core/text.h"

static bool has_driver(void)
{
    return !access("/dev/nvidiactl", F_OK) || !access("/proc/driver/nvidia", F_OK) ||
           !access("/dev/dxg", F_OK); /* under WSL */
}

static bool begins(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

static int is_cuda(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size, (void)data;
    const char *name = basename(module->dlpi_name);
    return begins(name, "libcuda.so") || begins(name, "libcudart.so");
}

/* A static CUDA runtime reaches the driver that way, and so do interpreters and plug-ins. */
static int calls_dlopen(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size, (void)data;
    const char *name = basename(module->dlpi_name);
    if (begins(name, "libc.so") || begins(name, "libdl.so") || begins(name, "ld-") ||
        begins(name, "libprof") || strstr(module->dlpi_name, "/lib/prof/"))
        return false;
    uintptr_t names = 0, names_size = 0;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = (void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++) {
            names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
            names_size = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : names_size;
        }
    }
    return names && memmem((void *)(names < module->dlpi_addr ? names + module->dlpi_addr : names),
                           names_size, "dlopen", sizeof "dlopen");
}

/* Not by setenv, which shells replace, and which may free what another thread is reading. */
static void name_part(const char *assignment, const char *part)
{
    size_t count = 0;
    for (; environ && environ[count]; count++)
        if (begins(environ[count], assignment))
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
