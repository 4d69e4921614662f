/* Hands a command over to the launcher, with all that it needs to know of runs and jobs. */
#pragma once

#include <stdbool.h>

#include "analysis/runs/presets.h"

/* `prof run --conclude RUN VERDICT STATUS` is how the launcher has a finished run reported. */
#define CONCLUDE_FLAG "--conclude"

_Noreturn void launch(const struct preset *preset, bool is_quiet, char **command);
