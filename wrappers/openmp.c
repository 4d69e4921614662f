#include "wrappers/openmp.h"

#include <string.h>

static bool has_openmp_flag(const struct command *command)
{
    return command_flag(command, "-fopenmp") || command_flag_starting(command, "-fopenmp=") ||
           command_flag(command, "-qopenmp") || command_flag(command, "-fiopenmp");
}

void add_openmp_flags(struct command *command)
{
    if (has_openmp_flag(command) && !command_flag_starting(command, "-g"))
        words_add(&command->rewritten_flags, "-g1");
}

void add_openmp_libraries(word_list *words, const struct command *command)
{
    (void)words, (void)command;
}
