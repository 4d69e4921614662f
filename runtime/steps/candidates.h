/* Which loop is the time-step loop is known only at the end, and by then its first steps are long
   past. So every node of the first thread is watched from its first call. One that is called again
   within the same call of its parent lies in a loop, and gets a series until it proves too quick or
   needless. */
#pragma once

#include "runtime/steps/series.h"

enum {
    MOST_SERIES = 32
};

/* NULL where there has never been one. A series that was dropped has no marker. */
extern struct step_series *_Atomic profrt_step_series[MOST_SERIES];

/* Forgets every series, and watches this thread. With a name, only that routine marks steps. */
void profrt_watch_for_steps(struct prof_thread *thread, const char *marker_name);
