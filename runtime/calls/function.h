/* A function whose calls come through the runtime. Its record outlives dlclose, and serves again if
   the library is loaded anew. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/record/region.h"
#include "runtime/system/module.h"

enum {
    MOST_FUNCTIONS = 1 << 19
};

enum role {
    ROLE_TIMED,
    ROLE_COUNTED, /* it looks at its return address, which must therefore stay as it is */
    ROLE_LOADER,  /* the dynamic linker calls it whenever its list of libraries changes */
};

struct function {
    _Atomic uint64_t key; /* its region's; 0 until its first call */
    uintptr_t body;       /* where a call goes on; 0 until an indirect function is resolved */
    uint32_t index;       /* of its count, in each thread's table */
    enum role role;
    const struct signature *signature; /* if the sizes of its calls are recorded */
    bool is_silent;                    /* the user did not choose it, so it has no region */

    struct prof_region *_Atomic region;
    const char *name, *file;
    const struct prof_module *module;
    uintptr_t address;
    size_t size;
    const char *refusal; /* why it is left alone, or NULL */
    struct function *_Atomic next;
};

/* Sizes need every call. An indirect function whose library is loaded anew may be muted already,
   and has yet to be resolved. */
static inline bool skips_runtime_when_muted(const struct function *function)
{
    return function->role == ROLE_TIMED && !function->signature &&
           (function->body || !function->region);
}

/* Those of a library that the user chose lie together, in the order of their addresses. */
extern struct function *_Atomic all_functions;

#define FOR_EACH_FUNCTION(function) \
    for (struct function *function = all_functions; function; (function) = (function)->next)

/* Finds or makes the record for a symbol of a module. NULL when there is no room. */
struct function *function_record(const struct prof_module *module, const char *symbol,
                                 uintptr_t address);

/* For an indirect function, whose address is that of its resolver. */
uintptr_t resolve_indirect(const struct function *function);
