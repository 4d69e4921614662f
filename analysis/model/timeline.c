#include "analysis/model/timeline.h"

#include <math.h>

bool timeline_load(struct timeline *timeline, const struct thread *thread)
{
    struct cursor in = thread->timeline;
    if (!cursor_left(&in))
        return false;
    timeline->bin_width = read_seconds(&in);
    for (int bin = 0; bin < TIMELINE_BINS; bin++)
        for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
            timeline->shares[bin][activity] =
                fmin(1, (double)cursor_number(&in) / TIMELINE_FULL_BIN);
    if (in.failed || timeline->bin_width == 0)
        return false;
    timeline->bin_count =
        (size_t)fmin(TIMELINE_BINS, ceil(thread->process->wall / timeline->bin_width));
    return true;
}
