/* The executable and the shared libraries, as needed to name an address after the run. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct prof_module {
    uintptr_t bias;       /* an address less this is an offset in the file's own terms */
    uintptr_t start, end; /* of its addresses */
    const char *path;     /* absolute */
    const char *build_id; /* in hexadecimal, or "" */
};

/* The module that holds an address: one record for each load, which outlives dlclose. NULL for code
   made at run time, or when memory has run out. Not for signal handlers, nor under profrt_lock. */
const struct prof_module *profrt_module_at(const void *address);

struct prof_place {
    const char *module; /* "" for the executable; NULL if no module holds the address */
    uintptr_t offset;
};

/* The same with no record, and so with no memory or lock of the runtime's. */
struct prof_place profrt_place_of(const void *address);

static inline bool profrt_module_holds(const struct prof_module *module, const void *address)
{
    return (uintptr_t)address - module->start < module->end - module->start;
}
