#include "analysis/model/timeline.h"

#include <math.h>

bool timeline_load(struct timeline *timeline, const struct thread *thread)
{
    for (const struct section *section = NULL;
         (section = process_section(thread->process, SECTION_TIMELINE, section));) {
        struct cursor in = section->content;
        if (cursor_number(&in) != thread->number)
            continue;
        timeline->bin_width = (double)cursor_number(&in) / 1e9;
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
    return false;
}
