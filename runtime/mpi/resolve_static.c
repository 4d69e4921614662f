/* With a static MPI the generated entries already point at its profiling names, and so bring into
   the program all that the weak references here may find. */
#include <pthread.h>
#include <string.h>

#include "runtime/mpi/part/library.h"

#define FUNCTION(name, ...) SYMBOL(PMPI_##name)
#define HANDLE(field, mpich, standard, object) SYMBOL(object)
#define CONVERTER(kind, converter) SYMBOL(converter)
#define FORTRAN_CONSTANT(constant, symbol, is_pointer) SYMBOL(symbol)
#define OTHERS SYMBOL(MPIR_Process) SYMBOL(mpirinitf_)
#define HANDLES MPI_HANDLES(HANDLE) MPI_HANDLE_KINDS(CONVERTER)
#define SYMBOLS MPI_FUNCTIONS(FUNCTION) MPI_FORTRAN_CONSTANTS(FORTRAN_CONSTANT) HANDLES OTHERS

#define SYMBOL(name) extern char name[] __attribute__((weak));
SYMBOLS
#undef SYMBOL

static void *find(const char *symbol)
{
#define SYMBOL(name) {#name, name},
    static const struct {
        const char *name;
        void *address;
    } symbols[] = {SYMBOLS};
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++)
        if (!strcmp(symbols[i].name, symbol))
            return symbols[i].address;
    return NULL;
}

static void attach(void)
{
    profrt_mpi_attach(find, NULL);
}

mpi_handler *profrt_mpi_resolve(struct mpi_entry *entry, const struct mpi_symbol *symbol)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, attach);
    return profrt_mpi_prepare(entry, symbol);
}
