/* The finding of Fortran's array temporaries: from the heap's lines, or else from samples that fall
   in the allocator or in the routines that pack an argument. */
#include <math.h>

#include "analysis/memory/allocating_line.h"
#include "analysis/memory/origin.h"
#include "analysis/sampling/hot_code.h"
#include "analysis/summary/summary.h"

/* About what it takes to allocate one, and to fill and read it. */
#define ALLOCATION_COST 25e-9
#define COPYING_RATE 5e9 /* bytes a second */
#define LEAST_SHARE 0.05

#define ADVICE                                                                                   \
    "Pass a contiguous section, or declare the dummy argument with assumed shape, as x(:). For " \
    "an "                                                                                        \
    "expression, write the loop. gfortran's -Warray-temporaries lists them all."

static void add_finding(const struct survey *survey, finding_list *findings, double seconds,
                        uint32_t routine, char *evidence)
{
    if (is_notable(survey, seconds, LEAST_SHARE, false))
        APPEND(*findings,
               (struct finding){"array-temporary", "Array temporaries", seconds, routine, routine,
                                evidence, ADVICE,
                                .view = survey->memory.tracks_heap ? "memory" : "lines"});
    else
        free(evidence);
}

/* NULL if no sample has seen it. */
static const struct hot_line *find_line(const struct hot_code *code, const char *file,
                                        uint32_t line)
{
    FOR_EACH (each, code->lines)
        if (each->line == line && !strcmp(each->file, file))
            return each;
    return NULL;
}

static double cost_of(const struct array *row)
{
    return row->allocations * ALLOCATION_COST + row->allocated / COPYING_RATE;
}

static void find_in_heap(const struct survey *survey, finding_list *findings)
{
    const struct array *most = NULL;
    FOR_EACH (row, survey->memory.arrays.rows)
        if (!strcmp(row->kind, "temporary") && (!most || cost_of(row) > cost_of(most)))
            most = row;
    if (!most)
        return;
    struct hot_code code = find_hot_code(survey->run, &survey->threads);
    const struct hot_line *line = find_line(&code, most->file, most->line);
    double seconds = line ? fmin(line->inclusive, fmax(line->running, cost_of(most)))
                     : code.samples && most->line ? 0
                                                  : cost_of(most);
    hot_code_free(&code);
    struct profile profile = {0};
    profile_load(&profile, survey->run, most->thread);
    add_finding(survey, findings, seconds / (double)survey->workers.count,
                routine_around(survey->run, &profile, most->node),
                format_text("%s makes %s temporary copies of %s on average, %s in all. The saving "
                            "is estimated from %s.",
                            most->place, with_commas(most->allocations).text,
                            figure_text(UNIT_BYTES, most->allocated / most->allocations).text,
                            as_bytes(most->allocated).text,
                            line ? "the samples on that line" : "their size"));
    profile_free(&profile);
}

struct suspect {
    struct call call;
    double seconds; /* in the allocator and in packing */
};

typedef LIST_OF(struct suspect) suspect_list;

static bool may_copy(const struct run *run, const struct call *call)
{
    const char *name = call->region != NONE ? run->regions.items[call->region].name : "";
    return is_listed(name, "malloc free") || strstr(name, "internal_pack") ||
           strstr(name, "internal_unpack");
}

static void add_suspect(const struct run *run, suspect_list *suspects, call_list *calls,
                        double seconds)
{
    size_t count = 0;
    while (count < calls->count && !may_copy(run, &calls->items[count]))
        count++;
    if (count == calls->count)
        return;
    calls->count = count + 1;
    struct origin origin = origin_of(run, calls);
    free(origin.names);
    if (!origin.is_temporary)
        return;
    const struct code_frame *frame = origin.call->frame;
    FOR_EACH (known, *suspects) {
        if (known->call.region == origin.call->region && known->call.frame->line == frame->line) {
            known->seconds += seconds;
            return;
        }
    }
    APPEND(*suspects, (struct suspect){*origin.call, seconds});
}

static suspect_list suspects_of(const struct survey *survey, const struct sampled_run *sampled)
{
    suspect_list suspects = {0};
    struct thread_samples samples = {0};
    call_list calls = {0};
    FOR_EACH (thread, survey->threads) {
        thread_samples_load(&samples, survey->run, *thread);
        FOR_EACH (frame, samples.frames) {
            if (!frame->count)
                continue;
            stack_calls(&calls, sampled, &samples, frame);
            add_suspect(survey->run, &suspects, &calls, frame->running + frame->in_kernel);
        }
    }
    thread_samples_free(&samples);
    free(calls.items);
    return suspects;
}

static bool has_fortran(const struct sampled_run *sampled)
{
    FOR_EACH (site, sampled->sites)
        if (strstr(site->module.path, "libgfortran") ||
            (site->place.frame_count && is_fortran_source(site->place.frames->file)))
            return true;
    return false;
}

static void find_in_samples(const struct survey *survey, const struct sampled_run *sampled,
                            finding_list *findings)
{
    suspect_list suspects = suspects_of(survey, sampled);
    if (!suspects.count)
        return;
    struct hot_code code = find_hot_code(survey->run, &survey->threads);
    const struct suspect *most = suspects.items;
    FOR_EACH (suspect, suspects) {
        const struct hot_line *line =
            find_line(&code, suspect->call.frame->file, suspect->call.frame->line);
        suspect->seconds += line ? line->running : 0;
        most = suspect->seconds > most->seconds ? suspect : most;
    }
    char *place = origin_place(survey->run, &(struct origin){.call = &most->call});
    add_finding(survey, findings, most->seconds / (double)survey->workers.count,
                most->call.routine != NONE ? most->call.routine : most->call.region,
                format_text("%s makes temporary copies, and samples put %s there. "
                            "PROF_TRACK_MEMORY=1 gives their number and size.",
                            place, as_duration(most->seconds).text));
    free(place);
    hot_code_free(&code);
    free(suspects.items);
}

static void find(const struct survey *survey, finding_list *findings)
{
    const struct sampled_run *sampled = sampled_run_of(survey->run);
    if (survey->memory.tracks_heap)
        find_in_heap(survey, findings);
    else if (sampled && has_fortran(sampled))
        find_in_samples(survey, sampled, findings);
}

static const struct finder temporaries_finder = {find};
REGISTER(finder, temporaries_finder);
