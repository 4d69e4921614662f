#include "runtime/record/timeline.h"

#include "runtime/system/clock.h"

enum {
    FIRST_SHIFT = 12
};

static void double_bins(struct prof_timeline *timeline)
{
    for (size_t bin = 0; bin < TIMELINE_BINS; bin++) {
        for (int activity = 0; activity < ACTIVITY_COUNT; activity++) {
            timeline->bins[bin][activity] =
                bin < TIMELINE_BINS / 2
                    ? timeline->bins[2 * bin][activity] + timeline->bins[2 * bin + 1][activity]
                    : 0;
        }
    }
    timeline->shift++;
}

void profrt_timeline_spread(struct prof_timeline *timeline, enum activity activity, int64_t start,
                            int64_t end)
{
    start = start > profrt_clock.start_ticks ? start - profrt_clock.start_ticks : 0;
    end -= profrt_clock.start_ticks;
    while (UNLIKELY(end >> timeline->shift >= TIMELINE_BINS))
        double_bins(timeline);
    while (start < end) {
        int64_t bin = start >> timeline->shift;
        int64_t bin_end = (bin + 1) << timeline->shift;
        timeline->bins[bin][activity] += (end < bin_end ? end : bin_end) - start;
        start = bin_end;
    }
}

void profrt_timeline_add(struct prof_thread *thread, enum activity activity, int64_t start,
                         int64_t end)
{
    struct prof_timeline *timeline = atomic_load_explicit(&thread->timeline, memory_order_relaxed);
    if (UNLIKELY(!timeline)) {
        if (!(timeline = profrt_allocate(sizeof *timeline)))
            return;
        timeline->shift = FIRST_SHIFT;
        thread->timeline = timeline;
    }
    profrt_timeline_spread(timeline, activity, start, end);
}
