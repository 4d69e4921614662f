/* How many calls one logged call stands for, where logs have gaps.

   A call is logged if a burst begins during it, during the work before it, or up to a burst's
   length sooner. It stands for the inverse of that chance. Each site's calls are then scaled to the
   time that the site is known to have taken, which also makes up for calls whose partners are
   missing. */
#pragma once

#include "analysis/waits/lanes.h"

/* So that calls of no length count too. */
#define NANOSECONDS_PER_CALL 20

static inline bool is_certain(const struct lanes *lanes, int64_t stretch)
{
    return (double)stretch >= lanes->period;
}

static inline double uncalibrated_weight(const struct lanes *lanes, const struct lane *lane,
                                         int64_t stretch)
{
    double reach = (double)stretch + lane->burst_nanoseconds + 1;
    return reach < lanes->period ? lanes->period / reach : 1;
}

/* `stretch` runs from the end of the call before to this one's end. */
static inline double weight_of(const struct lanes *lanes, const struct lane *lane,
                               const struct lane_site *site, int64_t stretch)
{
    return !site || is_certain(lanes, stretch)
               ? 1
               : site->factor * uncalibrated_weight(lanes, lane, stretch);
}

/* A first replay counts each call, and then the lanes are calibrated. */
static inline void count_sample(const struct lanes *lanes, const struct lane *lane,
                                struct lane_site *site, int64_t stretch, int64_t length,
                                bool is_understood)
{
    if (!is_understood)
        return;
    if (is_certain(lanes, stretch))
        site->certain += (double)length + NANOSECONDS_PER_CALL;
    else
        site->sampled +=
            ((double)length + NANOSECONDS_PER_CALL) * uncalibrated_weight(lanes, lane, stretch);
}

/* Returns the nanoseconds at sites of which no call was understood. */
static inline double calibrate(struct lanes *lanes)
{
    double unknown = 0;
    FOR_EACH (lane, lanes->all) {
        FOR_EACH (site, lane->sites) {
            double rest = site->nanoseconds + site->calls * NANOSECONDS_PER_CALL - site->certain;
            site->factor = site->sampled > 0 && rest > 0 ? rest / site->sampled : 0;
            unknown += site->sampled > 0 || rest < 0 ? 0 : rest;
        }
    }
    return unknown;
}
