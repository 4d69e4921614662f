/* The do-nothing library. It has every function that the API or a probe may call, by a list that
   the build takes from the runtime, so objects that were built for measuring link against it. */

/* Not NULL, which would say that a handle could not be made. */
static void *do_nothing(void)
{
    static char handle;
    return &handle;
}

#define NULL_FUNCTION(name) \
    void *null_##name(void) __asm__(#name) __attribute__((weak, alias("do_nothing")));
#include "null_functions.h"
