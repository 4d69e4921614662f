#include "wrappers/rewrite.h"

const char *rewrite_fortran(struct command *command, struct argument *source, int messages,
                            bool with_dependencies)
{
    (void)command, (void)source, (void)messages, (void)with_dependencies;
    return "this build has no Fortran instrumentor";
}
