/* A count makes a routine larger in gcc's eyes, so one that was just small enough would no longer
   be inlined. Its caller's loop might then stay scalar, or fuse other multiplies and adds. So the
   limits are raised by the size of a count. */
#pragma once

#include "wrappers/command/command.h"

/* For gcc 10 and later, whose limits are known. Those that the user has set stay as they are. */
void raise_inlining_limits(word_list *words, const word_list *flags, enum language language);
