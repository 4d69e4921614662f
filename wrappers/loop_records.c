#include "wrappers/loop_records.h"

#include "wrappers/build.h"

int build_with_loop_records(struct command *command)
{
    return build(command);
}
