/* Gives the user the messages of the plain command after the copies have been compiled. A copy's
   own messages will not do: it has lost its macros, its layout and its columns. Messages are
   compared as bytes and never read, so any compiler and any language will do. */
#pragma once

#include "wrappers/compile/steps.h"

struct front_end_run {
    word_list words;
    const char *messages; /* NULL until it has run */
    int status;
};

struct front_end_run run_front_end(const struct command *command, const struct copies *copies,
                                   enum step step);

/* If only the front end had anything to say of the copies, then what it says of the originals is
   all that the plain command would say. Shows that and returns true, or shows nothing.
   `original` is its run over the originals, if there has been one. */
bool show_front_end_diagnostics(const struct command *command, const struct copies *copies,
                                const char *messages_of_copies, struct front_end_run original);

/* Runs the plain command, but keeps the probed output if it succeeds. False, with nothing run, if
   the output is not one regular file. */
bool rerun_plain_for_diagnostics(const struct command *command, int *status);
