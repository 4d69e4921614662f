/* The command lines that the real compiler is run with. */
#pragma once

#include "wrappers/compile/copies.h"

enum step {
    COMPILE,
    SILENT_COMPILE, /* no warnings and no dependency files: the plain command has given them */
    FRONT_END_OF_COPIES,
    FRONT_END_OF_ORIGINALS,
    FRONT_END_OF_HIDDEN_ORIGINALS, /* only those whose copies may hide a message */
};

/* The user's command. A link has the runtime. */
word_list plain_words(const struct command *command);

/* The user's command with the copies for its sources, for one of the two compiles. */
word_list probed_words(const struct command *command, const struct copies *copies, enum step step);

/* With -fsyntax-only, for one of the other steps. */
word_list front_end_words(const struct command *command, const struct copies *copies,
                          enum step step);

bool writes_to_stdout(const struct command *command);
