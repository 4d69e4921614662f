#include "runtime/mpi/entry.h"

#include <errno.h>
#include <string.h>

/* Threads may race here, and then store equal things. */
__attribute__((noinline)) static mpi_handler *first_call(struct mpi_entry *entry, int word_count,
                                                         const char *description)
{
    int error = errno;
    struct mpi_symbol symbol = {.symbol = description};
    symbol.name = symbol.symbol + strlen(symbol.symbol) + 1;
    symbol.parameters = symbol.name + strlen(symbol.name) + 2;
    symbol.binding = (enum mpi_binding)symbol.parameters[-1];
    entry->word_count = word_count;
    mpi_handler *handler = profrt_mpi_resolve(entry, &symbol);
    entry->handler = handler;
    errno = error;
    return handler;
}

mpi_word profrt_mpi_enter(struct mpi_entry *entry, mpi_word *words, int word_count,
                          const char *description)
{
    mpi_handler *handler = atomic_load_explicit(&entry->handler, memory_order_acquire);
    return (handler ? handler : first_call(entry, word_count, description))(entry, words);
}
