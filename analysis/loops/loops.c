#include "analysis/loops/loops.h"
#include "analysis/steps/recorded.h"

#include <math.h>
#include <string.h>

#include "analysis/loops/bottleneck.h"
#include "analysis/loops/dependences.h"
#include "analysis/loops/inner.h"
#include "analysis/loops/partner.h"
#include "analysis/loops/saved_ceilings.h"

/* The parts of a loop's operations that must be in vectors, to go by the counts alone. */
#define MOSTLY 0.8
#define PARTLY 0.1
/* A sum that is kept in order leaves half of a vectorised loop's operations scalar. */
#define HALF 0.4
#define MOST_DRIVER_ENTRIES 10UL /* on each thread */

static void apply_notes(struct hot_loop *loop)
{
    bool has_vector = false, has_scalar = false;
    loop->reason = "";
    loop->pattern = loop->nest ? ACCESS_PATTERNS : ACCESS_UNKNOWN;
    for (size_t i = 0; loop->nest && i < loop->nest_count; i++) {
        const struct source_loop *inner = &loop->nest[i];
        if (!is_inner_loop(loop, i))
            continue;
        has_vector |= inner->verdict == VERDICT_VECTORISED;
        loop->bits = inner->bits > loop->bits ? inner->bits : loop->bits;
        loop->lanes = inner->lanes > loop->lanes ? inner->lanes : loop->lanes;
        if (!*loop->reason || (inner->verdict == VERDICT_SCALAR && !has_scalar))
            loop->reason = inner->reason;
        has_scalar |= inner->verdict == VERDICT_SCALAR;
        FOR_EACH (access, inner->accesses)
            if (loop->pattern == ACCESS_PATTERNS || access->pattern > loop->pattern)
                loop->pattern = access->pattern;
    }
    loop->vectorisation = has_vector
                              ? (has_scalar ? VECTORISATION_PARTLY : VECTORISATION_VECTORISED)
                          : has_scalar ? VECTORISATION_SCALAR
                                       : VECTORISATION_UNKNOWN;
}

/* What ran overrules the compiler, whose vector version may never be chosen, and which does not
   report intrinsics or the loops of libraries. */
static void apply_widths(struct hot_loop *loop, const double *counts)
{
    size_t widest = COUNTED_128;
    for (size_t kind = COUNTED_256; kind <= COUNTED_512; kind++)
        widest = counts[kind] > counts[widest] ? kind : widest;
    if (loop->vector_share < PARTLY && loop->vectorisation != VECTORISATION_SCALAR) {
        if (loop->vectorisation != VECTORISATION_UNKNOWN && !*loop->reason)
            loop->reason = "it has a vector version, but its arithmetic ran as scalar code";
        loop->vectorisation = VECTORISATION_SCALAR;
        loop->bits = loop->lanes = 0;
    } else if (loop->vector_share >= PARTLY) {
        if (loop->vector_share >= MOSTLY)
            loop->vectorisation = VECTORISATION_VECTORISED;
        else if (loop->vectorisation != VECTORISATION_VECTORISED || loop->vector_share < HALF)
            loop->vectorisation = VECTORISATION_PARTLY;
        loop->bits = 128U << (widest - COUNTED_128);
    }
}

static double repetitions(const struct loop_figures *figures, bool by_trips)
{
    return by_trips ? figures->trips.sum : (double)figures->entries;
}

/* Another size of problem fills the caches differently. The same trips at each entry are the sign
   that only the number of steps differs. */
static void apply_traffic(struct hot_loop *loop, const struct loop_figures *counted, double scale)
{
    const struct event *own = &loop->figures.trips, *other = &counted->trips;
    bool is_same_size = scale == 1 || (own->count && other->count &&
                                       fabs(event_mean(own) / event_mean(other) - 1) < 0.05);
    loop->traffic[LEVEL_L1] = loop->bytes;
    for (enum memory_level level = LEVEL_L2; is_same_size && level < LEVEL_COUNT; level++)
        loop->traffic[level] = scale * counted->counts[COUNTED_BYTES + level];
    loop->scattered_bytes = is_same_size ? scale * counted->counts[COUNTED_SCATTERED] : NAN;
}

static void apply_counts(struct hot_loop *loop, const struct loop_figures *counted, bool has_papi)
{
    const struct loop_figures *own = &loop->figures;
    loop->flops = has_papi ? own->flops : NAN;
    loop->single_share = own->counts[COUNTED_SINGLE] / own->flops;
    loop->bytes = loop->vector_share = loop->scattered_bytes = NAN;
    for (enum memory_level level = 0; level < LEVEL_COUNT; level++)
        loop->traffic[level] = NAN;
    if (!counted)
        return;
    /* Threads may share out the entries differently; the trips then still agree. */
    bool by_trips = own->trips.sum > 0 && counted->trips.sum > 0;
    double wanted = repetitions(own, by_trips), seen = repetitions(counted, by_trips);
    double scale = wanted == seen ? 1 : seen > 0 ? wanted / seen : NAN;
    loop->are_counts_scaled = scale != 1;
    loop->flops = isnan(loop->flops) ? scale * counted->flops : loop->flops;
    loop->bytes = scale * counted->counts[COUNTED_BYTES];
    loop->single_share = counted->counts[COUNTED_SINGLE] / counted->flops;
    loop->vector_share = 1 - counted->counts[COUNTED_SCALAR] / counted->flops;
    for (unsigned width = 0; width < KERNEL_WIDTHS; width++)
        loop->width_shares[width] = counted->counts[COUNTED_SCALAR + width] / counted->flops;
    apply_traffic(loop, counted, scale);
    apply_widths(loop, counted->counts);
}

static int by_time(const void *left, const void *right)
{
    const struct hot_loop *a = left, *b = right;
    if (a->is_driver != b->is_driver)
        return COMPARE(a->is_driver, b->is_driver);
    return COMPARE(b->figures.seconds, a->figures.seconds)
               ?: COMPARE(a->figures.region, b->figures.region);
}

/* It leaves most of its work to other timed loops. It is the one over the time steps, or else spans
   much of the run and is seldom entered. */
static bool is_driver(const struct run *run, const struct loop_figures *figures,
                      double computing_seconds)
{
    if (!(figures->inclusive_seconds >= 2 * figures->seconds))
        return false;
    if (figures->inner_count && is_time_step_loop(run, figures->region))
        return true;
    return figures->inner_count > 1 && figures->inclusive_seconds >= HALF * computing_seconds &&
           figures->entries <= MOST_DRIVER_ENTRIES * (figures->threads ?: 1);
}

static void find_bottlenecks(struct loop_report *report)
{
    struct ceilings ceilings;
    char *directory = directory_of_run(report->run);
    bool has_ceilings = report->counted && load_ceilings(&ceilings, directory);
    FOR_EACH (loop, report->loops) {
        if (!loop->is_driver)
            find_bottleneck(loop, report->run, has_ceilings ? &ceilings : NULL);
        /* The source shows neither what the routines that it calls do, nor what an index holds. */
        if (loop->bottleneck == BOTTLENECK_LATENCY && loop->pattern != ACCESS_CONSTANT)
            loop->pattern = ACCESS_INDIRECT;
    }
    free(directory);
}

static void add_loops(struct loop_report *report, const struct run_loops *timed,
                      const struct run_loops *counted)
{
    FOR_EACH (figures, timed->loops) {
        const struct region *region = &report->run->regions.items[figures->region];
        struct hot_loop loop = {*figures, .share = figures->seconds / timed->seconds,
                                .is_driver = is_driver(report->run, figures, timed->seconds)};
        loop.nest = loop_notes_find(&report->notes, region, &loop.nest_count);
        apply_notes(&loop);
        apply_counts(&loop, run_loops_find(counted, region), timed->source == COUNTS_FROM_PAPI);
        APPEND(report->loops, loop);
    }
    SORT(report->loops, by_time);
    FOR_EACH (loop, report->loops) {
        if (!report->has_times)
            loop->figures.seconds = loop->share = NAN;
        double seconds = loop->figures.seconds > 0 ? loop->figures.seconds : NAN;
        loop->flop_rate = loop->flops / seconds;
        loop->byte_rate = loop->bytes / seconds;
        loop->intensity = loop->bytes > 0 ? loop->flops / loop->bytes : NAN;
    }
}

static void add_remarks(struct loop_report *report)
{
    if (!report->has_times)
        APPEND(report->remarks,
               copy_text("This is a counting run, so it has no times to trust. Run "
                         "the same command again without PROF_COUNT."));
    if (report->watched.run)
        APPEND(report->remarks,
               format_text(
                   "Dependences hold for the input of run %s (%s), and for the part of each loop "
                   "that was watched. Another input may have others.",
                   basename(report->watched.run->path), run_fact(report->watched.run, "command")));
    if (report->watched.run == report->run)
        APPEND(report->remarks,
               copy_text(
                   "Watching for dependences has distorted these times. For true times and gains, "
                   "build with --prof-loops and run the same command again."));
    else if (!report->counted)
        APPEND(report->remarks,
               format_text("%s not counted. Run the same command once more with PROF_COUNT=1.",
                           report->flop_source ? "Bytes were" : "Operations and bytes were"));
    if (report->notes.problem)
        APPEND(report->remarks, format_text("The compiler's records are missing, because %s.",
                                            report->notes.problem));
    size_t unrecorded = 0;
    FOR_EACH (loop, report->loops)
        unrecorded += !loop->nest;
    if (unrecorded && !report->notes.problem)
        APPEND(report->remarks,
               format_text("The program has no records of %zu of these loops, so their strides and "
                           "the compiler's verdicts are not known. Records need objcopy, and "
                           "--prof-loops at both compile and link. clang and flang keep none with "
                           "-flto.",
                           unrecorded));
}

/* The cores of the run's host that each rank has, or a modest number for a small machine. */
static unsigned threads_to_expect(const struct run *run)
{
    double ranks_on_host = fmax(1, (double)run->ranks / fmax(1, (double)run_host_count(run)));
    return (unsigned)fmin(fmax(strtod(run_fact(run, "usable cpus"), NULL) / ranks_on_host, 2), 16);
}

struct loop_report loop_report_of(struct run *run, struct run *counted, struct run *watched)
{
    struct loop_report report = {.run = run, .counted = counted, .has_times = true};
    struct run_loops timed = run_loops_of(run), counts = {0};
    if (!timed.loops.count) {
        run_loops_free(&timed);
        return report;
    }
    if (!counted)
        report.counted = report.partner = find_partner(run);
    if (timed.source == COUNTS_FROM_TRANSLATION) {
        report.counted = run;
        report.has_times = report.partner;
        report.run = report.partner ? report.partner : run;
        counts = timed;
        timed = run_loops_of(report.run);
    } else if (report.counted) {
        counts = run_loops_of(report.counted);
    }
    report.flop_source = timed.source ? timed.source : counts.source;
    if (!watched)
        watched = is_watched_run(run) ? run : (report.watched_partner = find_watched_partner(run));
    report.watched = watched_run_of(watched);
    report.notes = loop_notes_of(report.run);
    /* The other build has often taken the program's place. */
    if (report.notes.problem && report.watched.loops.count) {
        loop_notes_free(&report.notes);
        report.notes = loop_notes_of(report.watched.run);
    }
    add_loops(&report, &timed, &counts);
    share_out_samples(&report);
    if (!is_watched_run(report.run))
        find_bottlenecks(&report);
    report.seconds = timed.seconds;
    report.threads = threads_to_expect(run);
    judge_dependences(&report);
    add_remarks(&report);
    run_loops_free(&timed);
    run_loops_free(&counts);
    return report;
}

void loop_report_free(struct loop_report *report)
{
    text_list_free(&report->remarks);
    FOR_EACH (loop, report->loops) {
        levels_free(loop);
        free(loop->bottleneck_evidence);
    }
    free(report->loops.items);
    watched_run_free(&report->watched);
    if (report->watched_partner)
        run_free(report->watched_partner);
    loop_notes_free(&report->notes);
    if (report->partner)
        run_free(report->partner);
}

const char *vectorisation_name(enum vectorisation vectorisation)
{
    static const char *const names[] = {"unknown", "scalar", "partly", "vectorised"};
    return names[vectorisation];
}

#define BYTES_MEANT                                                                             \
    " Bytes are all that loads and stores move between the core and its first cache, not only " \
    "those that reach memory. Those from L2, L3 and memory are estimated by a model of the "    \
    "caches."

const char *counting_method(const struct loop_report *report)
{
    if (report->flop_source != COUNTS_FROM_PAPI)
        return report->counted ? "Operations and bytes are those of the instructions executed in a "
                                 "separate counting run." BYTES_MEANT
                               : NULL;
    return report->counted
               ? "Operations are from PAPI, and bytes from the instructions executed in "
                 "a separate counting run." BYTES_MEANT
               : "Operations are from PAPI.";
}
