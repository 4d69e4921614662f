/* Work on a device, in a stream of records for each of the device's streams. */
#pragma once

#include "runtime/record/region.h"

void devices_activity(const struct prof_region *name, uint32_t device, uint32_t number,
                      int64_t start, int64_t end);
void devices_forked(void);
