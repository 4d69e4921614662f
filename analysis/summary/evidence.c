#include "analysis/summary/evidence.h"

#include <fnmatch.h>

#include "analysis/calls/patched.h"
#include "analysis/sampling/samples.h"
#include "analysis/support/text.h"

/* A wrapper hands on this much of its time, and is no longer than this where that is known. */
#define HANDED_ON 0.95
#define LONGEST_WRAPPER 10

/* Code with no lines has its binary for a file. */
static bool is_users_sample(const struct run *run, uint32_t number)
{
    const struct region *region = &run->regions.items[number];
    if (!is_users_file(region->file) || is_of_installed_library(run, number))
        return false;
    /* The names that C and C++ keep for themselves are those of start-up code and of templates. */
    return region->line
               ? !starts_with(region->name, "_GLOBAL__")
               : !is_library(region->file) && !strstr(region->name, "+0x") &&
                     !after_any(region->name, "_ ( std::") && !strstr(region->name, " std::");
}

bool is_users_routine(const struct run *run, uint32_t region)
{
    enum region_kind kind = run->regions.items[region].kind;
    const char *binary = patched_binary(run, region);
    if (kind == KIND_SAMPLE || binary)
        return is_users_sample(run, region) && !(binary && is_installed_library(run, binary));
    return kind == KIND_ROUTINE;
}

static bool is_wrapper(const struct run *run, const struct profile *profile, uint32_t node,
                       uint32_t callee)
{
    const struct region *region = &run->regions.items[profile->nodes.items[node].region];
    return callee != NONE && !fnmatch("*.@(h|hh|hpp|hxx|H|inl)", region->file, FNM_EXTMATCH) &&
           region->last_line - region->line < LONGEST_WRAPPER &&
           node_amounts(profile, callee)->inclusive >=
               HANDED_ON * node_amounts(profile, node)->inclusive;
}

uint32_t routine_around(const struct run *run, const struct profile *profile, uint32_t node)
{
    uint32_t next_best = NONE;
    for (uint32_t callee = NONE; node != NONE;
         callee = node, node = profile->nodes.items[node].parent) {
        uint32_t number = profile->nodes.items[node].region;
        enum region_kind kind = run->regions.items[number].kind;
        bool is_users = is_users_routine(run, number);
        if (is_users && !is_wrapper(run, profile, node, callee))
            return number;
        if (next_best == NONE &&
            (is_users || kind == KIND_TIMER || kind == KIND_PHASE || kind == KIND_KOKKOS ||
             ends_with(run->regions.items[number].file, ".py")))
            next_best = number;
    }
    return next_best;
}

uint32_t routine_using(const struct survey *survey, const struct thread *thread, uint32_t region)
{
    if (region == NONE || (survey->run->regions.items[region].kind == KIND_ROUTINE &&
                           is_users_routine(survey->run, region)))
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
