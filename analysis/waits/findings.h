/* The summary's findings on the causes of waiting. */
#pragma once

#include "analysis/summary/summary.h"
#include "analysis/waits/waits.h"

/* From the trace if that is quick to read, and else estimated. */
const struct waits *summary_waits(const struct survey *survey);

/* The wall time that the causes which get a finding cost the mean thread. */
double time_lost_to_causes(const struct survey *survey);
