/* Names an instance of a C++ template; see runtime/probe/site.h. */
#pragma once

#include "runtime/record/region.h"

/* `template` is the descriptor's own region, which is returned if it has no pattern. */
struct prof_region *profrt_instance_region(struct prof_region *template, const char *descriptor,
                                           uint64_t key);
