#include "runtime/python/interpreter.h"

#include <dlfcn.h>

#include "runtime/format/scan.h"
#include "runtime/system/text.h"

/* So a process without Python pays for one test. */
extern char _Py_NoneStruct __attribute__((weak, visibility("default")));

struct python python;

static void *find(const char *name)
{
    void *address = dlsym(RTLD_DEFAULT, name);
    if (!address)
        dlerror();
    return address;
}

static bool find_symbols(void)
{
    bool has_all = true;
#define X(field, symbol, type) has_all &= (python.field = find(#symbol)) != NULL;
    PYTHON_SYMBOLS(X)
#undef X
    return has_all;
}

bool python_find(const char **unknown)
{
    static char name[64];
    const char *(*get_version)(void) = &_Py_NoneStruct ? find("Py_GetVersion") : NULL;
    if (!get_version)
        return false;
    const char *version = get_version(), *at = version;
    uintptr_t major = scan_field(&at, 10), minor = scan_field(&at, 10);
    /* Objects have other headers in these builds. */
    const char *build = find("_Py_MergeZeroLocalRefcount")          ? " (free-threaded)"
                        : minor < 13 && find("_Py_ForgetReference") ? " (with traced references)"
                                                                    : "";
    python.version = (unsigned)minor;
    python.release_number = (unsigned)scan_field(&at, 10);
    if (major == 3 && minor >= OLDEST_PYTHON && minor <= NEWEST_PYTHON && !*build &&
        find_symbols()) {
        python.layout = python_layouts[minor];
        return true;
    }
    *unknown =
        profrt_format(name, sizeof name, "%.*s%s", (int)strcspn(version, " "), version, build);
    return false;
}

code_deallocator *python_watch_code(code_deallocator *hook)
{
    code_deallocator **slot = (code_deallocator **)((char *)python.code_type + TYPE_DEALLOCATOR);
    code_deallocator *previous = *slot;
    *slot = hook;
    return previous;
}
