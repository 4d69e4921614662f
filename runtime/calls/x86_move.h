/* Makes room for a jump at the start of an x86-64 function, by moving its first instructions. */
#pragma once

#include "runtime/calls/patch.h"
#include "runtime/calls/x86_survey.h"

/* Writes the instructions at detours->at, with a jump back, and lists the edits that send the
   function's callers to `entry`. Returns why it cannot, or NULL. */
const char *move_start(struct detours *detours, const struct library *library,
                       const struct survey *survey, const uint8_t *code, size_t size,
                       const uint8_t *entry);
