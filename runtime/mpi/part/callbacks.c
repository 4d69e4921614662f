#include "runtime/mpi/part/callbacks.h"

#include <errno.h>

#include "runtime/format/hash.h"
#include "runtime/format/scan.h"
#include "runtime/system/lock.h"

enum {
    REMEMBERED_CALLS = 256
};

mpi_owner_test *profrt_mpi_owns;

/* A callback that ends by calling MPI jumps there, and leaves MPI's own return address. But MPI
   calls a callback through a pointer, and its own routines by name. */
static bool follows_call_by_name(const unsigned char *caller)
{
#if defined(__x86_64__)
    return caller[-5] == 0xE8 || (caller[-6] == 0xFF && caller[-5] == 0x15);
#elif defined(__aarch64__)
    return (caller[-1] & 0xFC) == 0x94;
#else
    (void)caller;
    return true;
#endif
}

static bool judge(const void *caller, const struct prof_region *outer,
                  const struct prof_region *inner)
{
    if (!profrt_mpi_owns(caller, outer->name))
        return true;
    /* Bindings and MPI-IO do call MPI through pointers. */
    return !follows_call_by_name(caller) && !scan_has_prefix(outer->name, inner->name) &&
           !scan_has_prefix(inner->name, outer->name) && !scan_has_prefix(outer->name, "MPI_File_");
}

bool profrt_mpi_is_from_callback(uintptr_t caller, const struct prof_region *outer,
                                 const struct prof_region *inner)
{
    static _Atomic uint64_t verdicts[REMEMBERED_CALLS]; /* twice the key, and the verdict */
    if (!profrt_mpi_owns || profrt_busy)
        return false;
    uint64_t key = site_finish_key(caller ^ outer->key ^ inner->key << 1);
    uint64_t verdict = verdicts[key % REMEMBERED_CALLS];
    if (UNLIKELY(verdict >> 1 != key)) {
        int error = errno;
        profrt_busy++;
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        verdict = key << 1 | judge((const void *)caller, outer, inner);
        verdicts[key % REMEMBERED_CALLS] = verdict;
        profrt_busy--;
        errno = error;
    }
    return verdict & 1;
}
