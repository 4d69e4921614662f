/* The commands whose times have yet to be read. prof never waits for one, and sets no callback,
   which would run on the driver's thread: it looks now and then for those that have finished. */
#pragma once

#include "runtime/gpu/records.h"
#include "runtime/opencl/devices.h"

/* Takes over one reference to the event. The record lacks only its device, stream and times. */
void opencl_add_pending(cl_command_queue queue, cl_event event, const struct gpu_record *record,
                        const struct gpu_origin *origin);

/* Records the commands that have finished, and releases their events. Behind a long backlog of
   unfinished ones, that is put off. */
void opencl_sweep(void);

bool opencl_holds(cl_event event);
