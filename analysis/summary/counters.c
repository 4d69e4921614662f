/* Instructions per cycle and miss rates, from whichever of PAPI's presets were measured. */
#include <math.h>

#include "analysis/summary/summary.h"

#define INSTRUCTIONS "PAPI_TOT_INS"
#define CYCLES "PAPI_TOT_CYC"
/* Current processors can retire four or more; code below LOW_IPC mostly waits. */
#define LOW_IPC 0.5
#define FAIR_IPC 1.0
#define LEAST_STALL_SHARE 0.1

static const struct miss {
    const char *key, *label, *misses, *accesses;
} misses[] = {
    {"l1_data", "L1 data misses", "PAPI_L1_DCM", "PAPI_L1_DCA"},
    {"l1", "L1 misses", "PAPI_L1_TCM", "PAPI_L1_TCA"},
    {"l2_data", "L2 data misses", "PAPI_L2_DCM", "PAPI_L2_DCA"},
    {"l2", "L2 misses", "PAPI_L2_TCM", "PAPI_L2_TCA"},
    {"l3_data", "L3 data misses", "PAPI_L3_DCM", "PAPI_L3_DCA"},
    {"l3", "L3 misses", "PAPI_L3_TCM", "PAPI_L3_TCA"},
    {"tlb", "data TLB misses", "PAPI_TLB_DM", ""},
    {"branches", "mispredicted branches", "PAPI_BR_MSP", "PAPI_BR_CN"},
};

/* The mean over the threads that measured it; NAN if none did. */
static double mean_of(const struct survey *survey, const char *name)
{
    uint32_t metric = run_find_metric(survey->run, name);
    return metric == NONE
               ? NAN
               : survey->totals.whole[metric] / (double)survey->totals.threads_with[metric];
}

static void describe(const struct survey *survey, struct summary_section *section)
{
    double instructions = mean_of(survey, INSTRUCTIONS);
    double per_cycle = instructions / mean_of(survey, CYCLES);
    if (isfinite(per_cycle))
        add_figure(&section->result, "ipc", "instructions per cycle", UNIT_RATIO, per_cycle, NULL);
    for (const struct miss *miss = misses; miss < misses + COUNT_OF(misses); miss++) {
        double count = mean_of(survey, miss->misses),
               rate = count / mean_of(survey, miss->accesses);
        if (isfinite(rate))
            add_figure(&section->result, miss->key, miss->label, UNIT_FRACTION, rate,
                       format_text("of %s", miss->accesses));
        else if (isfinite(count / instructions))
            add_figure(&section->result, miss->key, miss->label, UNIT_RATIO,
                       1000 * count / instructions, copy_text("for each 1,000 instructions"));
        else if (isfinite(count))
            add_figure(&section->result, miss->key, miss->label, UNIT_COUNT, count / survey->span,
                       copy_text("for each second of a thread"));
    }
    if (!isfinite(per_cycle))
        section->unmeasured = (struct unmeasured){
            section->result.figures.count ? "instructions per cycle" : "hardware counters",
            "PROF_METRICS"};
}

static const struct summary_part counters_part = {"counters", "Hardware counters", 60, describe};
REGISTER(summary_part, counters_part);

static void find(const struct survey *survey, finding_list *findings)
{
    uint32_t instructions = run_find_metric(survey->run, INSTRUCTIONS);
    uint32_t cycles = run_find_metric(survey->run, CYCLES);
    if (instructions == NONE || cycles == NONE)
        return;
    FOR_EACH (total, survey->totals.regions) {
        const struct metric_total *metrics = total->metrics;
        double per_cycle = metrics[instructions].exclusive.mean / metrics[cycles].exclusive.mean;
        double saving = working_amount(survey, total->region, 0).exclusive /
                        (double)survey->workers.count * (1 - per_cycle / FAIR_IPC);
        if (!(per_cycle < LOW_IPC) || total->flags & EXCLUSIVE_ESTIMATED ||
            !is_own_work(&survey->run->regions.items[total->region]) ||
            !is_notable(survey, saving, LEAST_STALL_SHARE, false))
            continue;
        APPEND(
            *findings,
            (struct finding){
                "stalls", "Stalled processor", saving,
                routine_using(survey, metrics->exclusive.holder, total->region), total->region,
                format_text("It completes %.2f instructions a cycle. The saving is what %.0f a "
                            "cycle would give.",
                            per_cycle, FAIR_IPC),
                "If it misses the caches often, as PAPI_L2_DCM shows, walk the data in the order "
                "that it is stored, in blocks that fit the cache; if not, look for divisions and "
                "long chains of dependent operations.",
                .view = "metrics"});
    }
}

static const struct finder counters_finder = {find};
REGISTER(finder, counters_finder);
