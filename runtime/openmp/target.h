/* OpenMP's `target` constructs, through OMPT. */
#pragma once

#include "runtime/openmp/ompt_interface.h"

void profomp_follow_targets(ompt_set_callback *set);
