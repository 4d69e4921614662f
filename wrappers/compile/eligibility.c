#include "wrappers/compile/eligibility.h"

#include <string.h>

#include "wrappers/compile/offloading.h"

/* A build system's trial of the compiler must get the plain compiler's answer. */
static bool is_trial(const char *path)
{
    return starts_with(basename(path), "conftest.") || strstr(path, "/CMakeTmp/") ||
           strstr(path, "/CMakeScratch/") || strstr(path, "/meson-private/") ||
           (starts_with(basename(path), "CMake") && strstr(basename(path), "Compiler"));
}

static const char *reason_for_no_probes(const struct command *command)
{
    if ((command->traits & MAKES_NO_CODE) || !command->source_count)
        return "nothing is compiled from a source file";
    if (command->options.off)
        return "--prof-off";
    if (command->output && !strcmp(command->output, "/dev/null"))
        return "the output is thrown away";
    if (command->stop_flag && command->output && command->source_count > 1)
        return "the command is in error";
    FOR_EACH (argument, command->arguments) {
        if (argument_is_source(argument) && is_trial(argument->word))
            return "it is a build system's trial";
        if ((argument->traits & IS_INPUT) &&
            (!strcmp(argument->word, "-") || starts_with(argument->word, "/dev/")))
            return "an input can be read only once";
    }
    return NULL;
}

static const char *flag_that_forbids_probes(const struct command *command)
{
    FOR_EACH (argument, command->arguments)
        if (argument->traits & FORBIDS_PROBES)
            return argument->word;
    if (offloading_flag(command) && !can_part_host_from_devices(command))
        return offloading_flag(command)->word;
    bool is_program =
        !command->stop_flag && !command_flag(command, "-shared") && !command_flag(command, "-r");
    return !is_program                              ? NULL
           : command_flag(command, "-nostdlib")     ? "-nostdlib"
           : command_flag(command, "-nostartfiles") ? "-nostartfiles"
                                                    : NULL;
}

bool takes_probes(const struct command *command)
{
    const char *reason = reason_for_no_probes(command);
    const char *forbidding_flag = reason ? NULL : flag_that_forbids_probes(command);
    if (reason && command->options.verbose)
        fprintf(stderr, "prof: no probes: %s\n", reason);
    FOR_EACH (source, command->arguments)
        if (forbidding_flag && argument_is_source(source))
            fprintf(stderr,
                    "prof: %s: the runtime cannot serve code built with %s; it has no probes\n",
                    source->word, forbidding_flag);
    return !reason && !forbidding_flag;
}
