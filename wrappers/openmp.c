#include "wrappers/openmp.h"

void add_openmp_libraries(word_list *words, const struct command *command)
{
    (void)words, (void)command;
}
