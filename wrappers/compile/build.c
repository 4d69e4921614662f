/* The usual case is one compile: the user's command, with probed copies for its sources. If that
   cannot stand for the plain command, the plain one runs for the user to see, and the probed one
   follows silently. */
#include "wrappers/compile/build.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "instrumentor/selection.h"
#include "wrappers/compile/attempts.h"
#include "wrappers/compile/diagnostics.h"
#include "wrappers/compile/eligibility.h"
#include "wrappers/compile/steps.h"
#include "wrappers/process/child.h"

/* Are there messages or side files that only the plain command gives exactly? */
static bool needs_plain_compile(const struct command *command)
{
    return (command_flag(command, "-fpreprocessed") && !command_has(command, LANGUAGE_FORTRAN)) ||
           (command->traits & NEEDS_PLAIN_RUN) || writes_to_stdout(command) ||
           ((command->traits & FOR_DEPENDENCIES) && !command->stop_flag) ||
           getenv("DEPENDENCIES_OUTPUT") || getenv("SUNPRO_DEPENDENCIES") ||
           command->options.compiler_probes || command->options.dependences;
}

/* Compiles the copies in place of the plain command. Returns NULL and sets the status, or returns
   why the plain command must run after all. */
static const char *compile_copies_only(const struct command *command, const struct copies *copies,
                                       int *status)
{
    if (copies->failure)
        return copies->failure;
    if (copies->first_step == PLAIN_COMPILE_FIRST)
        return "module or dependency files must come from the original";
    struct front_end_run original = {0};
    if (copies->first_step == FRONT_END_FIRST &&
        (original = run_front_end(command, copies, FRONT_END_OF_ORIGINALS)).status)
        return "the compiler rejected the original";

    word_list words = probed_words(command, copies, COMPILE);
    const char *messages = child_output(&words, status);
    if (*status)
        return "the compiler rejected the probed copy";
    if (!show_front_end_diagnostics(command, copies, messages, original) &&
        !rerun_plain_for_diagnostics(command, status))
        return "the compiler gave messages that its front end does not";
    if (!*status)
        fputs(copies->notes, stderr);
    return NULL;
}

int build(const struct command *command)
{
    word_list plain = plain_words(command);
    if (!takes_probes(command))
        child_become(&plain);
    struct selection selection = selection_load(&command->options);
    selection_report_ignored(&selection);

    int status;
    struct copies copies = {0};
    const char *reason = "only that gives the messages or side files that the flags ask for";
    if (!needs_plain_compile(command)) {
        copies = rewrite_for_first_attempt(command, true);
        if (!(reason = compile_copies_only(command, &copies, &status)))
            return status;
    }
    if (command->options.verbose)
        warn("the plain command runs too: %s", reason);
    int discard = writes_to_stdout(command) ? open("/dev/null", O_WRONLY | O_CLOEXEC) : 0;
    if ((status = child_run(&plain, (struct streams){.out = discard})))
        return status;
    unsetenv("DEPENDENCIES_OUTPUT");
    unsetenv("SUNPRO_DEPENDENCIES");
    if (!copies.items)
        copies = rewrite_for_first_attempt(command, false);
    return compile_by_attempts(command, &copies);
}
