/* The energy that the nodes used, from whichever counters of it were measured. They are not added
   up, since a package's includes that of its cores. */
#include "analysis/summary/summary.h"

static void describe(const struct survey *survey, struct summary_section *section)
{
    const struct run *run = survey->run;
    for (uint32_t metric = 0; metric < run->metrics.count; metric++) {
        double counts_per_joule = node_wide_scale(run, metric);
        size_t nodes = survey->totals.threads_with[metric];
        if (!(counts_per_joule > 0) || !nodes)
            continue;
        const char *name = run->metrics.items[metric].name;
        double joules = survey->totals.whole[metric] / counts_per_joule;
        add_figure(&section->result, name, name, UNIT_RATIO, joules,
                   format_text("joules, the sum over %zu node%s; a mean of %.1f W for each", nodes,
                               plural((double)nodes), joules / (double)nodes / survey->span));
    }
}

static const struct summary_part energy_part = {"energy", "Energy", 65, describe};
REGISTER(summary_part, energy_part);
