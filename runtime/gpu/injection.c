/* Brings gpu.so into a process that uses a device. It is loaded at once for an OpenCL, a libgomp or
   a libomptarget that the program is linked with. Other runtimes load the library that a variable
   names. This names ours only in a process that may come to use one, so that any other keeps its
   environment. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "runtime/core/part.h"
#include "runtime/format/scan.h"
#include "runtime/gpu/entries.h"
#include "runtime/record/settings.h"
#include "runtime/record/warning.h"
#include "runtime/system/loaded_elf.h"
#include "runtime/system/text.h"

static bool has_driver(void)
{
    return !access("/dev/nvidiactl", F_OK) || !access("/proc/driver/nvidia", F_OK) ||
           !access("/dev/dxg", F_OK); /* under WSL */
}

static bool has_opencl_vendors(void)
{
    return getenv("OCL_ICD_VENDORS") || getenv("OCL_ICD_FILENAMES") ||
           !access("/etc/OpenCL/vendors", F_OK);
}

#define IS_LOADED(...) profrt_has_library((const char *const[]){__VA_ARGS__, NULL})

static int names_symbol(struct dl_phdr_info *module, size_t size, void *symbol)
{
    (void)size;
    static const char *const definers[] = {"libc.so", "libdl.so", "ld-", "libgomp", NULL};
    if (profrt_library_is_among(module->dlpi_name, definers) ||
        profrt_library_is_ours(module->dlpi_name))
        return false;
    const char *names = profrt_dynamic_address(module, DT_STRTAB);
    return names && memmem(names, profrt_dynamic_number(module, DT_STRSZ), symbol, strlen(symbol));
}

/* Does the program, or a library of its own, refer to a name that holds this text? */
static bool refers_to(const char *symbol)
{
    return dl_iterate_phdr(names_symbol, (void *)symbol);
}

static void enter(const char *entry, const char *purpose)
{
    const char *cause;
    gpu_entry *start = (gpu_entry *)profrt_load_symbol("gpu", entry, &cause);
    if (start)
        start();
    else
        profrt_warn_once_per_job("%s is not measured: %s", purpose, cause);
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
    if (!profrt_settings.gpu)
        return false;
    /* A static CUDA runtime reaches the driver by dlopen, and so do interpreters and plug-ins. */
    if (HAVE_CUPTI &&
        (IS_LOADED("libcuda.so", "libcudart.so") || (has_driver() && refers_to("dlopen")))) {
        name_part("CUDA_INJECTION64_PATH=", "gpu");
        name_part("NVTX_INJECTION64_PATH=", "nvtx");
    }
    if (HAVE_OPENCL && IS_LOADED("libOpenCL.so", "libpocl.so"))
        enter("profrt_hook_opencl", "OpenCL");
    else if (HAVE_OPENCL && has_opencl_vendors() && refers_to("dlopen"))
        name_part("OPENCL_LAYERS=", "gpu");
    if (profrt_settings.openmp && IS_LOADED("libomptarget.so"))
        enter("profrt_hook_libomptarget", "OpenMP's target");
    if (profrt_settings.openmp && IS_LOADED("libgomp") && refers_to("GOMP_target_"))
        enter("profrt_hook_gomp_target", "OpenMP's target");
    if (IS_LOADED("libacchost.so")) /* NVIDIA's */
        name_part("ACC_PROFLIB=", "gpu");
    else if (IS_LOADED("libgomp") && refers_to("GOACC_"))
        enter("profrt_follow_libgomp", "OpenACC");
    return false; /* it has nothing more to do */
}

static struct prof_part injection = {.start = start};
PROFRT_BUILT_IN_PART(injection);
