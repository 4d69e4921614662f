/* Hot code that was compiled without optimisation. */
#include "analysis/analyses/builds.h"
#include "analysis/summary/summary.h"

#define LEAST_SPOT 0.01
#define LEAST_UNOPTIMISED 0.1
#define SAVED_PART 0.8

static void find(const struct survey *survey, finding_list *findings)
{
    hot_spot_list spots = hot_spots_of(survey, 0, LEAST_SPOT);
    struct index files = {0};
    uint32_t hottest = NONE;
    double share = 0, count = 0;
    FOR_EACH (spot, spots) {
        const struct region *region = &survey->run->regions.items[spot->region];
        if (!is_own_work(region))
            continue;
        uint64_t key = hash_text(1, region->file);
        if (index_find(&files, key) == NONE)
            count += index_add(&files, key,
                               optimisation_level(build_of(survey->run, region->file)) == 0);
        if (!index_find(&files, key))
            continue;
        share += spot->share * (1 - spot->asleep);
        hottest = hottest == NONE ? spot->region : hottest;
    }
    index_free(&files);
    free(spots.items);
    if (share < LEAST_UNOPTIMISED)
        return;
    const struct thread *holder = totals_find(&survey->totals, hottest)->metrics->exclusive.holder;
    APPEND(*findings,
           (struct finding){
               "unoptimised", "Unoptimised code", SAVED_PART * time_of_share(survey, share),
               routine_using(survey, holder, hottest), hottest,
               format_text("%.0f%% of the time is in %.0f file%s compiled with no -O flag, or with "
                           "-O0. Optimised code is usually two to five times as fast, and the "
                           "saving is for five.",
                           100 * share, count, plural(count)),
               "Build with -O2, and measure again before you change any code.", .view = "flat"});
}

static const struct finder optimisation_finder = {find};
REGISTER(finder, optimisation_finder);
