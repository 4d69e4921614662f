/* The summary's split of CPU time, and its findings about loops. */
#include "analysis/summary/summary.h"

#include <math.h>
#include <string.h>

#include "analysis/analyses/builds.h"
#include "analysis/loops/dependences.h"
#include "analysis/loops/inner.h"
#include "analysis/loops/mix.h"
#include "analysis/loops/parallel_findings.h"
#include "analysis/loops/partner.h"
#include "analysis/loops/roofline.h"
#include "analysis/loops/saved_ceilings.h"

#define SCATTERED_KIND "scattered-access"
#define LEAST_SHARE 0.1
/* What vectors, or contiguous data, are taken to give at least: two elements for the price of one.
 */
#define MODEST_GAIN 2.0
/* The least part of a nest's samples, of a loop's references, or of its bytes, that is worth blame.
 */
#define NOTABLE_PART 0.25
/* Longer than a miss in every cache. A trip that takes this for each reference is busy in calls. */
#define LONGEST_ACCESS 250e-9
/* Of each reference, on average, in a loop whose indirect ones miss the first cache. */
#define SHORTEST_MISS 0.7e-9

enum {
    LEAST_SAMPLES = 30
};

static void describe(const struct survey *survey, struct summary_section *section)
{
    static const char *const names[INSTRUCTION_KINDS][2] = {
        {"scalar", "scalar arithmetic"},   {"vector", "vector arithmetic"},
        {"memory", "memory access"},       {"other", "integer work and branches"},
        {"python", "interpreting Python"}, {"unread", "not decoded"}};
    struct instruction_mix mix = instruction_mix_of(survey->run, &survey->threads);
    if (mix.samples >= LEAST_SAMPLES && mix.all.total > 0) {
        for (enum instruction_kind kind = 0; kind < INSTRUCTION_KINDS; kind++)
            if (kind < INSTRUCTION_PYTHON || mix.all.seconds[kind] > 0)
                add_figure(&section->result, names[kind][0], names[kind][1], UNIT_FRACTION,
                           mix.all.seconds[kind] / mix.all.total,
                           kind == INSTRUCTION_UNREAD ? copy_text("a binary has changed or gone")
                                                      : NULL);
    } else if (!sampled_run_of(survey->run) && *run_fact(survey->run, "executable")) {
        section->unmeasured = (struct unmeasured){"kinds of instruction", "PROF_SAMPLING=1"};
    }
    free(mix.routines.items);
}

static const struct summary_part mix_part = {"instructions", "CPU time by instruction", 55,
                                             describe};
REGISTER(summary_part, mix_part);

struct evidence {
    const struct survey *survey;
    struct instruction_mix mix;
    struct ceilings ceilings;
    bool has_ceilings;
};

/* The samples in the routine that holds a loop; NULL if it has too few. */
static const struct routine_mix *mix_around(const struct evidence *known, const struct region *loop)
{
    const struct routine_mix *nearest = NULL;
    const struct region *regions = known->survey->run->regions.items;
    FOR_EACH (mix, known->mix.routines) {
        const struct region *routine = &regions[mix->region];
        if (routine->line && routine->line <= loop->line && !strcmp(routine->file, loop->file) &&
            (!nearest || routine->line > regions[nearest->region].line))
            nearest = mix;
    }
    return nearest && nearest->total / known->mix.all.total * (double)known->mix.samples >=
                          LEAST_SAMPLES
               ? nearest
               : NULL;
}

static bool is_scattered(const struct access *access)
{
    return access->pattern == ACCESS_CONSTANT || access->pattern == ACCESS_INDIRECT;
}

/* The worst reference of the inner loops in which scattered ones are common; NULL if there is none.
 */
static const struct access *scattered_reference(const struct hot_loop *loop)
{
    const struct access *worst = NULL;
    for (size_t i = 0; i < loop->nest_count; i++) {
        const struct source_loop *inner = &loop->nest[i];
        double moving = 0, scattered = 0;
        FOR_EACH (access, inner->accesses) {
            moving += access->pattern != ACCESS_INVARIANT;
            scattered += is_scattered(access);
        }
        if (!is_inner_loop(loop, i) || scattered < NOTABLE_PART * moving ||
            inner->sampled_share < NOTABLE_PART)
            continue;
        FOR_EACH (access, inner->accesses)
            if (is_scattered(access) && (!worst || access->pattern > worst->pattern))
                worst = access;
    }
    return worst;
}

/* Does anything show that the order of its accesses costs much? Data that is only streamed brings
   in no more bytes than are used. A stride also keeps a scalar loop from being vectorised. */
static bool wastes_cache_lines(const struct hot_loop *loop, const struct placement *placement,
                               const struct access *scattered)
{
    if (placement->is_memory_bound)
        return loop->traffic[LEVEL_MEMORY] > loop->bytes;
    if (scattered->pattern != ACCESS_INDIRECT)
        return !(loop->traffic[LEVEL_L2] < NOTABLE_PART * loop->bytes) ||
               loop->vectorisation == VECTORISATION_SCALAR;
    if (!isnan(loop->traffic[LEVEL_L2]))
        return loop->traffic[LEVEL_L2] > loop->bytes;
    return loop->nest_count == 1 && loop->figures.trips.sum > 0 &&
           loop->figures.seconds >
               SHORTEST_MISS * loop->figures.trips.sum * (double)loop->nest->accesses.count;
}

/* As is one that prints an array. Neither vectors nor another layout would help it. */
static bool is_busy_in_calls(const struct hot_loop *loop)
{
    return loop->nest_count == 1 && loop->figures.trips.sum > 0 &&
           loop->figures.seconds >
               LONGEST_ACCESS * loop->figures.trips.sum * (double)loop->nest->accesses.count;
}

/* An array that one loop uses with two subscripts, as in p(i) and p(i-1); NULL if there is none. */
static const struct access *reused_array(const struct hot_loop *loop, const struct access **other)
{
    for (size_t i = 0; i < loop->nest_count; i++) {
        const struct source_loop *inner = &loop->nest[i];
        for (size_t a = 0; is_inner_loop(loop, i) && a < inner->accesses.count; a++) {
            const struct access *first = &inner->accesses.items[a];
            for (*other = first + 1; *other < inner->accesses.items + inner->accesses.count;
                 ++*other)
                if (!strncasecmp(first->text, (*other)->text, strcspn(first->text, "([") + 1) &&
                    strcasecmp(first->text, (*other)->text) != 0)
                    return first;
        }
    }
    return NULL;
}

/* The level of the first scalar inner loop in its ranking; NULL without a watched run. */
static const struct loop_level *scalar_level(const struct hot_loop *loop)
{
    inner_loop_list ranked = ranked_inner_loops(loop);
    const struct loop_level *level = NULL;
    FOR_EACH (inner, ranked)
        if (!level && loop->levels.count && (*inner)->verdict == VERDICT_SCALAR)
            level = &loop->levels.items[*inner - loop->nest];
    free(ranked.items);
    return level;
}

/* For a scalar loop whose dependences are known. Its kind is NULL if they settle nothing. */
static struct finding watched_scalar_loop(struct run *run, const struct hot_loop *loop,
                                          double saving)
{
    const struct loop_level *level = scalar_level(loop);
    struct finding finding = {"scalar-loop", "Loop not vectorised", .saving = saving};
    if (level && level->simd_directive) {
        char *directive = directive_on_one_line(level->simd_directive);
        finding.evidence = format_text(
            "It is scalar%s%s. Yet the trips of the loop at line %u are independent%s for the "
            "input that was run.",
            *loop->reason ? ": " : "", loop->reason, level->line,
            level->dependence == DEPENDENCE_REDUCTION ? ", apart from a reduction," : "");
        finding.advice =
            run_own(run, format_text("Put \"%s\" before line %u, and build with -fopenmp-simd.",
                                     directive, level->line));
        free(directive);
    } else if (level && level->dependence == DEPENDENCE_CARRIED) {
        finding.evidence = format_text("It is scalar, and cannot be vectorised as it stands: %s.",
                                       *level->explanations.items);
        finding.advice = "Split off the part that carries the dependence, or solve several "
                         "independent recurrences in the innermost loop.";
    }
    return finding.evidence ? finding : (struct finding){0};
}

/* To assert that trips are independent changes the answer where they are not. So without a watched
   run, this advises only what the compiler checks for itself. */
static struct finding scalar_loop(struct run *run, const struct hot_loop *loop, double saving)
{
    /* The compiler then had nothing against the loop but the cost of its vector version. */
    bool wants_flag = strstr(loop->reason, "-O3");
    const struct access *other, *reused = wants_flag ? NULL : reused_array(loop, &other);
    struct build build = build_of(run, loop->nest->file);
    int level = optimisation_level(build);
    if (level == 0) /* which is a finding of its own */
        return (struct finding){0};
    struct finding watched =
        wants_flag ? (struct finding){0} : watched_scalar_loop(run, loop, saving);
    if (watched.kind)
        return watched;
    char *dependence = reused ? format_text(" It uses both %s and %s. If a trip needs what the "
                                            "previous trip stored, that is a recurrence, "
                                            "which cannot be vectorised as it stands.",
                                            reused->text, other->text)
                              : copy_text("");
    struct finding finding = {"scalar-loop", "Loop not vectorised", saving,
                              .evidence =
                                  format_text("It is scalar%s%s.%s", *loop->reason ? ": " : "",
                                              loop->reason, dependence)};
    free(dependence);
    char *advice = run_own(
        run,
        format_text(
            "%s%s%s",
            wants_flag || (level > 0 && level < 3) ? "Build with -O3, which vectorises more loops. "
                                                   : "",
            build.flags && (!has_flag(build, "-march=") || has_flag(build, "-march=x86-64 ")) &&
                    !has_flag(build, "-mavx") && !has_flag(build, "-mcpu=")
                ? "Name the processor with -march, and add -ffp-contract=off to keep the rounding "
                  "as it is. "
                : "",
            wants_flag ? ""
            : reused
                ? "For a recurrence, solve several independent ones in the innermost loop."
                : "Move calls, branches and exits out of the loop, and let it use plain arrays "
                  "with consecutive subscripts."));
    if (ends_with(advice, " "))
        advice[strlen(advice) - 1] = '\0';
    finding.advice = advice;
    return finding;
}

/* Its `saving` is the part of the loop's time, and its kind is NULL if nothing is wrong. */
static struct finding diagnose(struct run *run, const struct hot_loop *loop,
                               const struct placement *placement)
{
    double halving =
        1 - 1 / fmin(MODEST_GAIN, placement->roof ? placement->gain_to_top : MODEST_GAIN);
    bool is_scalar = loop->vectorisation == VECTORISATION_SCALAR;
    const struct access *scattered = scattered_reference(loop);
    if (!scattered && loop->bottleneck == BOTTLENECK_LATENCY)
        return (struct finding){
            "latency", "Loop held back by the memory's latency", halving,
            .evidence = copy_text(loop->bottleneck_evidence),
            .advice = "Store what is used together side by side, or follow several chains of "
                      "addresses at once."};
    if (!placement->is_memory_bound && loop->bottleneck != BOTTLENECK_LATENCY &&
        !(scattered && loop->bottleneck == BOTTLENECK_BANDWIDTH) && is_busy_in_calls(loop))
        return (struct finding){0};
    bool is_late = loop->bottleneck == BOTTLENECK_LATENCY;
    if (scattered && (is_late || wastes_cache_lines(loop, placement, scattered)))
        return (struct finding){
            SCATTERED_KIND, "Scattered array access", halving,
            .evidence = format_text("%s is %s, so a trip may use little of each cache line.%s%s",
                                    scattered->text,
                                    scattered->pattern == ACCESS_INDIRECT ? "indirect" : "strided",
                                    is_late ? " It waits for the memory's latency. " : "",
                                    is_late ? loop->bottleneck_evidence : ""),
            .advice =
                scattered->pattern == ACCESS_INDIRECT
                    ? "Sort or renumber the data, so that neighbouring trips use neighbouring "
                      "elements."
                    : "Change the layout so that the innermost loop walks through memory in order, "
                      "or interchange the loops if their trips are independent."};
    if (placement->is_memory_bound)
        return (struct finding){
            "bandwidth", "Loop near the memory's bandwidth", halving,
            .evidence = format_text(
                "It takes %.3g GB/s from memory, %.0f%% of what one core can get.",
                loop->traffic[LEVEL_MEMORY] / loop->figures.seconds / 1e9, 100 * placement->use),
            .advice =
                "Its data exceeds the caches, so vectors will not help. Move fewer bytes: fuse "
                "it with its neighbours, or work in blocks that fit a cache."};
    /* Vectors seldom help a loop that gathers its operands. */
    if (is_scalar && loop->pattern < ACCESS_INDIRECT && loop->nest && loop->flops != 0)
        return scalar_loop(run, loop, halving);
    return (struct finding){0};
}

static void add_measurements(struct finding *finding, const struct hot_loop *loop,
                             const struct placement *placement, const struct routine_mix *mix)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    fputs(finding->evidence, out);
    if (loop->flop_rate > 0)
        fprintf(out, " It reaches %.3g GFLOP/s.", loop->flop_rate / 1e9);
    if (placement->roof && loop->flop_rate > 0)
        fprintf(out, " That is %.1f%% of the peak.", 100 * placement->fraction_of_peak);
    if (mix)
        fprintf(out, " Its routine spends %.0f%% on memory access and %.0f%% on scalar arithmetic.",
                100 * mix->seconds[INSTRUCTION_MEMORY] / mix->total,
                100 * mix->seconds[INSTRUCTION_SCALAR] / mix->total);
    if (isnan(loop->bytes) && !strcmp(finding->kind, SCATTERED_KIND) &&
        loop->bottleneck != BOTTLENECK_LATENCY)
        fputs(" A run with PROF_COUNT=1 would show whether it misses the caches.", out);
    fputs(" The saving is what twice the speed would give.", out);
    fclose(out);
    free(finding->evidence);
    finding->evidence = text;
}

static void find_in_loop(const struct evidence *known, const struct hot_loop *loop,
                         finding_list *findings)
{
    const struct survey *survey = known->survey;
    struct placement placement =
        known->has_ceilings ? place_loop(loop, &known->ceilings) : (struct placement){0};
    struct finding finding = diagnose(survey->run, loop, &placement);
    finding.saving *= loop->figures.seconds / fmax(loop->figures.threads, 1);
    if (!finding.kind || !is_notable(survey, finding.saving, LEAST_SHARE / MODEST_GAIN, false)) {
        free(finding.evidence);
        return;
    }
    finding.routine = loop->figures.routine;
    finding.region = loop->figures.region;
    finding.view = "loops";
    if (loop->bottleneck == BOTTLENECK_LATENCY || placement.is_memory_bound)
        finding.waits_for = loop->bottleneck == BOTTLENECK_LATENCY ? "latency" : "bandwidth";
    add_measurements(&finding, loop, &placement,
                     mix_around(known, &survey->run->regions.items[finding.region]));
    APPEND(*findings, finding);
}

static void find(const struct survey *survey, finding_list *findings)
{
    if (count_source_of(survey->run) == COUNTS_FROM_TRANSLATION)
        return;
    struct loop_report report = loop_report_of(survey->run, NULL, NULL);
    if (report.loops.count) {
        struct evidence known = {survey, .mix = instruction_mix_of(survey->run, &survey->threads)};
        char *directory = directory_of_run(survey->run);
        known.has_ceilings = load_ceilings(&known.ceilings, directory);
        /* The times of a watched run are the hooks'. */
        FOR_EACH (loop, report.loops)
            if (!loop->is_driver && report.watched.run != survey->run)
                find_in_loop(&known, loop, findings);
        find_parallel_findings(survey, &report, findings);
        free(directory);
        free(known.mix.routines.items);
    }
    loop_report_free(&report);
}

static const struct finder loops_finder = {find};
REGISTER(finder, loops_finder);
