/* A file that earns warnings need not be compiled twice. If the compiler's front end alone, reading
   the original, says all that was said about the copy, then it says what the plain compile would.
 */
#pragma once

#include "wrappers/command.h"

/* Shows the original's warnings and returns true, if they account for `said_of_copy`. */
bool show_front_end_warnings(const struct command *command, const char *said_of_copy);

/* Has the front end read the originals now, before their copies are compiled; it does so only once.
   False if it fails, or cannot stand for the command. */
bool check_originals(const struct command *command);
bool originals_have_warnings(void);

/* Does `original` have every message of `copy`, at the same file and line, apart from those that
   expanding macros may bring about? False if `copy` has none that can be recognised. */
bool messages_cover(const char *original, const char *copy);
