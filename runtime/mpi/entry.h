/* The contract between libprof-mpi, which defines MPI's symbols, and the library that measures.

   Every argument of every MPI routine, in every binding, is an integer or a pointer. So the symbols
   can take and pass on plain words, and one set of them serves MPIs whose types differ. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef intptr_t mpi_word;

enum {
    MOST_WORDS = 16,
    CALLER_WORD = -1, /* before a call's arguments stands its return address */
};

enum mpi_binding {
    BINDING_C = 'c',
    BINDING_FORTRAN = 'f',     /* mpif.h, use mpi and mpi_f08: all by reference, then ierror */
    BINDING_DESCRIPTORS = 'd', /* mpi_f08, with buffers passed as descriptors */
};

/* A letter for each of a routine's C parameters. */
enum mpi_parameter {
    TAKES_BUFFER = 'b',
    TAKES_COMMUNICATOR = 'c',
    GIVES_COMMUNICATOR = 'C',
    TAKES_INT = 'i',
    TAKES_INTS = 'I',
    TAKES_COUNT = 'l',
    TAKES_COUNTS = 'L',
    TAKES_MESSAGE = 'm',
    TAKES_OPERATION = 'o',
    TAKES_REQUESTS = 'r',
    TAKES_STATUSES = 's',
    TAKES_TYPE = 't',
    TAKES_TYPES = 'T',
    TAKES_WINDOW = 'w',
    TAKES_TEXT = 'x',
    TAKES_OTHER = '-',
};

/* A symbol is described by one string:  symbol NUL name NUL binding parameters.
   The name is the routine's in C. */
struct mpi_symbol {
    const char *symbol, *name, *parameters;
    enum mpi_binding binding;
};

struct mpi_entry;
typedef mpi_word mpi_handler(const struct mpi_entry *entry, mpi_word *words);

/* One for each symbol, filled at its first call. */
struct mpi_entry {
    mpi_handler *_Atomic handler;
    void (*next)(void); /* the definition that this one hides */
    int word_count;     /* 0 only for MPI_Wtime and MPI_Wtick, whose double travels as a word */
    const struct mpi_routine *routine;
};

/* What the generated symbols call. */
mpi_word profrt_mpi_enter(struct mpi_entry *entry, mpi_word *words, int word_count,
                          const char *description);

/* Fills in `next`, and returns the handler. There is one for shared links and one for static. */
mpi_handler *profrt_mpi_resolve(struct mpi_entry *entry, const struct mpi_symbol *symbol);

/* The address of one of the MPI library's symbols, or NULL. */
typedef void *mpi_finder(const char *symbol);

/* Is this address in the code of MPI itself, or of a tool that stands in for `routine`? */
typedef bool mpi_owner_test(const void *address, const char *routine);

/* Exported by the library that measures. The first comes before the second, which fills in
   `routine` and returns the handler. `owns` is NULL where MPI's code cannot be told apart. */
void profrt_mpi_attach(mpi_finder *find, mpi_owner_test *owns);
mpi_handler *profrt_mpi_prepare(struct mpi_entry *entry, const struct mpi_symbol *symbol);

/* In the shared library only. Makes weak references to the routines that MPI lacks null again. */
void profrt_mpi_hide_missing(mpi_finder *find);

union mpi_real {
    double real;
    mpi_word word;
};

/* Calls the next definition. It ignores words past its own, so a few lengths of call serve all. */
static inline mpi_word mpi_forward(const struct mpi_entry *entry, mpi_word *w)
{
    typedef mpi_word W;
#define WORD(i) ((i) < entry->word_count ? w[i] : 0)
    if (!entry->word_count)
        return (union mpi_real){((double (*)(void))entry->next)()}.word;
    if (entry->word_count <= 8)
        return ((W(*)(W, W, W, W, W, W, W, W))entry->next)(w[0], WORD(1), WORD(2), WORD(3), WORD(4),
                                                           WORD(5), WORD(6), WORD(7));
    if (entry->word_count == 12) /* MPI_Sendrecv */
        return ((W(*)(W, W, W, W, W, W, W, W, W, W, W, W))entry->next)(
            w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11]);
    return ((W(*)(W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W))entry->next)(
        w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], WORD(9), WORD(10), WORD(11), WORD(12),
        WORD(13), WORD(14), WORD(15));
#undef WORD
}
