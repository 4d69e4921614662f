#include "wrappers/link/runtime.h"

#include <string.h>

#include "instrumentor/support/files.h"
#include "wrappers/link/linker.h"
#include "wrappers/link/openmp.h"
#include "wrappers/mpi/link.h"

static bool links_runtime(const struct command *command)
{
    if (command->stop_flag || (command->traits & MAKES_NO_CODE) || command_flag(command, "-r") ||
        command_flag(command, "-Wl,-r"))
        return false;
    FOR_EACH (argument, command->arguments)
        if ((argument->traits & FORBIDS_PROBES) && starts_with(argument->word, "-m"))
            return false;
    FOR_EACH (argument, command->arguments)
        if ((argument->traits & IS_INPUT) ? argument->language != LANGUAGE_HEADER
                                          : starts_with(argument->word, "-l"))
            return true;
    return false;
}

void add_runtime(word_list *words, const struct command *command)
{
    if (!links_runtime(command))
        return;
    const char *directory = installed_path("lib");
    bool names_language = command_flag_starting(command, "-x");
    FOR_EACH (word, command->compiler)
        names_language |= starts_with(*word, "-x");
    if (names_language)
        WORDS_ADD(words, "-x", "none");
    add_openmp_libraries(words, command);
    add_mpi_libraries(words, command);
    if (links_statically(command)) {
        words_add(words, format_text("%s/prof/link/libprof.a", directory));
        /* Before glibc 2.34 threads have a library of their own. With only a part of it, those of
           C++ and Fortran would call the rest through null weak references. */
        words_add(words, command_library(command, "pthread")
                             ? "-lpthread"
                             : "-Wl,--push-state,--whole-archive,-lpthread,--pop-state");
        return;
    }
    WORDS_ADD(words, "-Wl,--push-state,--as-needed,-Bdynamic",
              format_text("%s/prof/link/libprof.so", directory), "-Wl,--pop-state");
    add_run_path(words, directory);
}
