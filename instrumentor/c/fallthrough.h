/* gcc reads a comment before a label to see whether falling through to it is meant. The
   preprocessor drops comments, so without them most files would need a second compile to show no
   warning. */
#pragma once

#include "instrumentor/c/unit.h"

void restore_fallthrough_comments(struct unit *unit);
