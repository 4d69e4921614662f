#include "wrappers/compile/diagnostics.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "wrappers/process/child.h"
#include "wrappers/process/scratch.h"

struct front_end_run run_front_end(const struct command *command, const struct copies *copies,
                                   enum step step)
{
    struct front_end_run run = {.words = front_end_words(command, copies, step)};
    run.messages = child_output(&run.words, &run.status);
    return run;
}

static bool any_hides_messages(const struct command *command, const struct copies *copies)
{
    FOR_EACH (source, command->arguments)
        if (copy_of(copies, command, source)->hides_messages)
            return true;
    return false;
}

bool show_front_end_diagnostics(const struct command *command, const struct copies *copies,
                                const char *messages_of_copies, struct front_end_run original)
{
    if (!original.messages && *messages_of_copies)
        original = run_front_end(command, copies, FRONT_END_OF_ORIGINALS);
    else if (!original.messages && any_hides_messages(command, copies))
        original = run_front_end(command, copies, FRONT_END_OF_HIDDEN_ORIGINALS);
    if (original.status ||
        (*messages_of_copies && strcmp(messages_of_copies, original.messages) != 0 &&
         strcmp(messages_of_copies, run_front_end(command, copies, FRONT_END_OF_COPIES).messages) !=
             0))
        return false;
    /* Only the compiler knows how it would colour them. */
    if (original.messages && *original.messages && isatty(STDERR_FILENO))
        child_run(&original.words, (struct streams){0});
    else if (original.messages)
        fputs(original.messages, stderr);
    return true;
}

/* The one regular file that the command has made, or NULL. */
static const char *only_output(const struct command *command)
{
    const char *output = command->output ? command->output : command->stop_flag ? NULL : "a.out";
    FOR_EACH (source, command->arguments)
        if (!output && argument_is_source(source))
            output =
                base_name_with_suffix(source->word, !strcmp(command->stop_flag, "-c")   ? ".o"
                                                    : !strcmp(command->stop_flag, "-S") ? ".s"
                                                                                        : ".pcm");
    struct stat status;
    return output && (command->source_count == 1 || !command->stop_flag) &&
                   !command_flag(command, "-emit-llvm") && !lstat(output, &status) &&
                   S_ISREG(status.st_mode)
               ? output
               : NULL;
}

bool rerun_plain_for_diagnostics(const struct command *command, int *status)
{
    const char *output = only_output(command);
    const char *aside = output ? format_text("%s.prof-%d", output, getpid()) : NULL;
    if (!aside || rename(output, aside))
        return false;
    scratch_adopt(aside);
    word_list plain = plain_words(command);
    *status = child_run(&plain, (struct streams){0});
    if (!*status && rename(aside, output))
        fail("cannot write %s: %s", output, strerror(errno));
    return true;
}
