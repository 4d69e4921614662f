#include "analysis/python/cython.h"

#include <ctype.h>
#include <string.h>

#include "analysis/support/text.h"
#include "instrumentor/support/memory.h"
#include "runtime/format/scan.h"

/* symbol = ["__pyx_fuse_" digits-and-underscores] kind {length scope "_"} [number] name

   The kinds are a def's wrapper and its body, a generator's body, and a cdef. The first and the
   third always number their names, so there a scope is one only if another number follows it. */
char *cython_name(const char *symbol)
{
    const char *fused = after_any(symbol, "__pyx_fuse_");
    symbol = fused ? strstr(fused, "__pyx_") : symbol;
    const char *at = symbol ? after_any(symbol, "__pyx_pw_ __pyx_pf_ __pyx_gb_ __pyx_f_") : NULL;
    if (!at || !isdigit((unsigned char)*at))
        return NULL;
    bool is_numbered = starts_with(symbol, "__pyx_pw_") || starts_with(symbol, "__pyx_gb_");
    char *name = NEW_ARRAY(char, strlen(at)), *end = name;
    for (;;) {
        uint64_t length = scan_digits(&at, 10);
        if (!length || length + 1 >= strlen(at) || at[length] != '_' ||
            (is_numbered && !isdigit((unsigned char)at[length + 1])))
            break;
        end = stpcpy(mempcpy(end, at, length), ".");
        at += length + 1;
    }
    memcpy(end, at, strlen(at) + 1);
    return name;
}
