#include "runtime/mpi/part/library.h"

#include <string.h>

struct mpi_library mpi;

static mpi_finder *find;

static struct fortran_symbol {
    const char *name;
    enum fortran_constant constant;
    bool is_pointer;
    const void *_Atomic address;
} fortran_symbols[] = {
#define X(constant, symbol, is_pointer) {#symbol, constant, is_pointer, NULL},
    MPI_FORTRAN_CONSTANTS(X)
#undef X
};

#define FOR_EACH_FORTRAN_SYMBOL(symbol)                                                 \
    for (struct fortran_symbol *symbol = fortran_symbols;                               \
         (symbol) < fortran_symbols + sizeof fortran_symbols / sizeof *fortran_symbols; \
         (symbol)++)

/* By what the library defines, since sonames differ from site to site. MPICH's mpi.h turns
   MPI_DUP_FN into MPIR_Dup_fn, so every library of its ABI has that; a static program has only
   what it uses. */
static enum mpi_abi abi_of_library(void)
{
    int major = -1, minor = -1;
    if (find("MPIR_Dup_fn") || find("MPIR_Process"))
        return ABI_MPICH;
    if (mpi.Abi_get_version && mpi.Abi_get_version(&major, &minor) == MPI_SUCCESS && major == 1)
        return ABI_STANDARD;
    return find("ompi_mpi_comm_world") ? ABI_OPEN_MPI : ABI_UNKNOWN;
}

void profrt_mpi_recognise(mpi_finder *finder)
{
    find = finder;
#define X(name, ...) mpi.name = (__typeof__(mpi.name))find("PMPI_" #name);
    MPI_FUNCTIONS(X)
#undef X
    /* Version 3 brought that, and the other newer routines that are needed. */
    enum mpi_abi abi = mpi.abi = mpi.Comm_idup ? abi_of_library() : ABI_UNKNOWN;
#define X(type, field, mpich, standard, open_mpi) \
    mpi.field = ((const type[]){0, mpich, standard, open_mpi})[abi];
    MPI_CONSTANTS(X)
#undef X
#define X(field, mpich, standard, object)                       \
    mpi.field = abi == ABI_OPEN_MPI ? (mpi_handle)find(#object) \
                : abi == ABI_MPICH  ? (mpich)                   \
                                    : (standard);
    MPI_HANDLES(X)
#undef X
#define X(kind, converter) mpi.from_fortran[HANDLE_##kind] = (mpi_handle(*)(int))find(#converter);
    if (abi == ABI_OPEN_MPI) {
        MPI_HANDLE_KINDS(X)
    }
#undef X
}

int profrt_mpi_copy_nothing(mpi_handle owner, int key, void *extra, void *value, void *copy,
                            int *is_copied)
{
    (void)owner, (void)key, (void)extra, (void)value, (void)copy;
    *is_copied = false;
    return MPI_SUCCESS;
}

bool profrt_mpi_can_read_fortran(void)
{
    /* MPICH sets its pointers at the first Fortran call, which is too late for that call. */
    void (*set_pointers)(void) = (void (*)(void))find("mpirinitf_");
    void *const *in_place = find("MPIR_F_MPI_IN_PLACE");
    if (set_pointers && in_place && !*in_place)
        set_pointers();
    FOR_EACH_FORTRAN_SYMBOL (symbol)
        symbol->address = find(symbol->name);

    /* Open MPI can be built with larger ones. */
    int64_t size = sizeof(int);
    int has_begun = 0;
    mpi.Initialized(&has_begun);
    if (mpi.abi == ABI_OPEN_MPI && has_begun)
        mpi.Type_size_x(mpi.fortran_integer, &size);
    return size == sizeof(int);
}

bool profrt_mpi_is_fortran_constant(const void *address, enum fortran_constant constant)
{
    FOR_EACH_FORTRAN_SYMBOL (symbol) {
        const void *found = symbol->constant == constant ? symbol->address : NULL;
        if (found && address && address == (symbol->is_pointer ? *(void *const *)found : found))
            return true;
    }
    return false;
}

bool profrt_mpi_was_cancelled(const struct mpi_status *status)
{
    _Alignas(void *) struct mpi_status aligned;
    int is_cancelled = 0;
    mpi.Test_cancelled(memcpy(&aligned, status, mpi.status_size), &is_cancelled);
    return is_cancelled;
}
