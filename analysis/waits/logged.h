/* The lanes of a default run, from the bounded log in each thread's record. */
#pragma once

#include "analysis/waits/lanes.h"

/* There are none if the run has no logs. */
struct lanes lanes_of_logs(struct run *run);
