#include "wrappers/mpi/installation.h"

#include <stdlib.h>
#include <unistd.h>

#include "config.h"
#include "mpi_commands.h"

static const struct {
    const char *compiler, *shown, *shown_for_static;
} configured[] = {
    [WRAPPER_C] = {CONFIGURED_MPICC, SHOWN_MPICC, SHOWN_STATIC_MPICC},
    [WRAPPER_CXX] = {CONFIGURED_MPICXX, SHOWN_MPICXX, SHOWN_STATIC_MPICXX},
    [WRAPPER_FORTRAN] = {CONFIGURED_MPIFC, SHOWN_MPIFC, SHOWN_STATIC_MPIFC},
};

const char *configured_mpi_compiler(const struct command *command)
{
    return configured[command->wrapper].compiler;
}

bool holds(const char *directory, const char *name)
{
    return !access(format_text("%s/%s", directory, name), F_OK);
}

word_list shown_words(enum wrapper wrapper, bool statically)
{
    word_list shown =
        words_of(statically ? configured[wrapper].shown_for_static : configured[wrapper].shown);
    bool names_headers = false, has_headers = false;
    FOR_EACH (word, shown) {
        names_headers |= starts_with(*word, "-I");
        has_headers |= starts_with(*word, "-I") && holds(*word + 2, ".");
    }
    return names_headers == has_headers ? shown : (word_list){0};
}

const char *mpi_compiler(const struct command *command)
{
    static const char *const patterns[] = {"mpi*", "h5p?*", "caf*", "osh*", "shmem*"};
    const char *word = NULL;
    for (size_t i = 0; !word && i < COUNT_OF(patterns); i++)
        word = compiler_named(command, patterns[i]);
    /* Cray's drivers link MPI unasked. */
    if (!word && getenv("CRAYPE_VERSION"))
        word = compiler_named(command, "[cC][cC]") ?: compiler_named(command, "ftn");
    return word;
}
