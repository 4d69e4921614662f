/* The usual case is one compile: the user's command, with rewritten copies for its sources. If the
   compiler says anything at all, the plain command runs for the user to see, and the probed one
   then runs again, silently. */
#include "wrappers/build.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "instrumentor/selection.h"
#include "wrappers/child.h"
#include "wrappers/eligibility.h"
#include "wrappers/fallback.h"
#include "wrappers/rewrite.h"
#include "wrappers/scratch.h"
#include "wrappers/steps.h"
#include "wrappers/warnings.h"

static bool needs_plain_run(const struct command *command)
{
    return (command_flag(command, "-fpreprocessed") && !command_has(command, LANGUAGE_FORTRAN)) ||
           (command->traits & NEEDS_PLAIN_RUN) || writes_to_stdout(command) ||
           ((command->traits & FOR_DEPENDENCIES) && !command->stop_flag) ||
           getenv("DEPENDENCIES_OUTPUT") || getenv("SUNPRO_DEPENDENCIES");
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

/* Has the plain command speak, and keeps what the probed one has made. False if it cannot. */
static bool speak_and_keep(const struct command *command, const word_list *plain, int *status)
{
    const char *output = only_output(command);
    const char *aside = output ? format_text("%s.prof-%d", output, getpid()) : NULL;
    if (!aside || rename(output, aside))
        return false;
    scratch_adopt(aside);
    *status = child_run(plain, (struct streams){0});
    if (!*status && rename(aside, output))
        fail("cannot write %s: %s", output, strerror(errno));
    return true;
}

static void finish_side_checks(struct command *command)
{
    while (command->side_checks.count)
        child_wait(command->side_checks.items[--command->side_checks.count]);
}

int build(struct command *command)
{
    word_list plain = plain_words(command);
    if (!takes_probes(command))
        child_become(&plain);

    struct selection selection = selection_load(&command->options);
    selection_report_ignored(&selection);

    int messages = capture_new();
    bool is_careful = needs_plain_run(command);
    const char *failure = is_careful ? NULL : rewrite_sources(command, messages, true);
    if (!is_careful && !failure &&
        (!command_has(command, LANGUAGE_FORTRAN) || capture_is_empty(messages))) {
        word_list words = probed_words(command, false);
        /* A copy may earn warnings that its original does not, and those must not cost the compile.
         */
        if (command_flag(command, "-Werror") && command->source_count == 1 &&
            !command_has(command, LANGUAGE_FORTRAN))
            words_add(&words, "-Wno-error");
        int status = child_run(&words, (struct streams){.out = messages, .errors = messages});
        finish_side_checks(command);
        if (!status && ((capture_is_empty(messages) && !originals_have_warnings()) ||
                        show_front_end_warnings(command, capture_text(messages))))
            return 0;
        if (!status && speak_and_keep(command, &plain, &status))
            return status;
    }
    finish_side_checks(command);

    int discard = writes_to_stdout(command) ? open("/dev/null", O_WRONLY | O_CLOEXEC) : 0;
    int status = child_run(&plain, (struct streams){.out = discard});
    if (status)
        return status;
    unsetenv("DEPENDENCIES_OUTPUT");
    unsetenv("SUNPRO_DEPENDENCIES");
    return build_silently(command,
                          is_careful ? rewrite_sources(command, messages, false) : failure);
}
