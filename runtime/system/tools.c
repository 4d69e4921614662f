#include "runtime/system/tools.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/format/scan.h"
#include "runtime/format/small_file.h"

extern void __sanitizer_set_report_path(const char *path) __attribute__((weak));

bool profrt_has_sanitizer(void)
{
    return __sanitizer_set_report_path;
}

bool profrt_is_under_valgrind(void)
{
    const char *libraries = getenv("LD_PRELOAD");
    return libraries && strstr(libraries, "/vgpreload_");
}

bool profrt_is_traced(void)
{
    char status[512];
    read_small_file("/proc/self/status", status, sizeof status);
    return scan_number_after(status, "TracerPid:\t");
}
