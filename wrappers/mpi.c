#include "wrappers/mpi.h"

void add_mpi_flags(struct command *command)
{
    (void)command;
}

void add_mpi_libraries(word_list *words, const struct command *command)
{
    (void)words, (void)command;
}
