/* A static program loads no parts: even naming dlopen would add a warning to its link. */
#include <stddef.h>

#include "runtime/system/loader.h"

const bool profrt_is_static = true;

const char *profrt_part_path(const char *name)
{
    (void)name;
    return NULL;
}

void *profrt_load_symbol(const char *name, const char *symbol, const char **cause)
{
    (void)name;
    (void)symbol;
    *cause = "a program linked with -static cannot load it";
    return NULL;
}
