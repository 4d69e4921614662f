#include "analysis/summary/evidence.h"

#include "analysis/support/text.h"

/* The system's libraries have no lines, or paths that are relative, below /usr or Python's. */
static bool is_users_source(const struct region *region)
{
    return region->line && *region->file == '/' && !starts_with(region->file, "/usr/") &&
           !strstr(region->file, "/lib/python3");
}

uint32_t routine_around(const struct run *run, const struct profile *profile, uint32_t node)
{
    uint32_t unplaced = NONE;
    for (; node != NONE; node = profile->nodes.items[node].parent) {
        uint32_t number = profile->nodes.items[node].region;
        const struct region *region = &run->regions.items[number];
        if (region->kind == KIND_ROUTINE ||
            (region->kind == KIND_SAMPLE && is_users_source(region)))
            return number;
        if (unplaced == NONE && (region->kind == KIND_TIMER || region->kind == KIND_PHASE))
            unplaced = number;
    }
    return unplaced;
}

uint32_t routine_using(const struct survey *survey, const struct thread *thread, uint32_t region)
{
    if (region == NONE || survey->run->regions.items[region].kind == KIND_ROUTINE)
        return region;
    struct profile profile = {0};
    profile_load(&profile, survey->run, thread);
    double *seconds = NEW_ARRAY(double, survey->run->regions.count);
    uint32_t routine = NONE;
    for (uint32_t i = 0; i < profile.nodes.count; i++) {
        uint32_t user = profile.nodes.items[i].region == region
                            ? routine_around(survey->run, &profile, i)
                            : NONE;
        if (user == NONE)
            continue;
        seconds[user] += node_amounts(&profile, i)->inclusive;
        routine = routine == NONE || seconds[user] > seconds[routine] ? user : routine;
    }
    free(seconds);
    profile_free(&profile);
    return routine;
}

uint32_t hottest_region(const struct survey *survey, const struct thread *thread)
{
    struct profile profile = {0};
    profile_load(&profile, survey->run, thread);
    uint32_t hottest = NONE;
    double most = 0;
    FOR_EACH (row, profile.rows) {
        if (is_own_work(&survey->run->regions.items[row->region]) &&
            row_amounts(&profile, row)->exclusive > most) {
            most = row_amounts(&profile, row)->exclusive;
            hottest = row->region;
        }
    }
    profile_free(&profile);
    return hottest;
}
