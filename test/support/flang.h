/* flang has gone by several names. */
#pragma once

#include <stddef.h>

#include "test/support/shell.h"

/* NULL if it is not installed. */
static inline const char *find_flang(void)
{
    static const char *const names[] = {"flang", "flang-new", "flang-20", "flang-new-19"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (have_command(names[i]))
            return names[i];
    return NULL;
}
