#include "analysis/loops/bottleneck.h"

#include <math.h>

#include "analysis/support/text.h"
#include "runtime/format/caches.h"

#define MEMORY_LATENCY 80e-9
#define L3_LATENCY 12e-9
/* Of a loop's time, of its samples, or of a ceiling. */
#define CHIEF_PART 0.5
#define NOTABLE_PART 0.25
/* Lines that come faster than this, one after another, have been prefetched or overlapped. */
#define OVERLAPPED_MISS 15e-9
#define LEAST_FLOP_RATE 2e8
/* Loads that move less than this cannot be hitting the first two caches. */
#define SLOW_BYTE_RATE 4e9
/* The resident size of a process whose data may fit the caches that are near a core. */
#define SMALL_PROCESS 8e6
#define MOST_SAMPLES 0.7
#define ACCESSES (1U << STALL_REGULAR_ACCESS | 1U << STALL_IRREGULAR_ACCESS)

enum {
    LEAST_SAMPLES = 12,
    LEAST_SCATTERED_LINES = 10000 /* the model sees only one in 32 */
};

/* Of one core, where none have been measured. They are on the high side, so as not to blame them
   for a loop that is busy computing. */
static const double usual_bandwidths[LEVEL_COUNT] = {200e9, 80e9, 40e9, 16e9};

const char *bottleneck_name(enum bottleneck bottleneck)
{
    return (const char *[]){NULL, "latency", "bandwidth", "arithmetic", "integer work"}[bottleneck];
}

/* NAN if there are too few. */
static double sampled_part(const struct hot_loop *loop, unsigned kinds)
{
    const struct loop_figures *figures = &loop->figures;
    double part = 0, whole = 0;
    for (enum stall_kind kind = 0; kind < STALL_KINDS; kind++) {
        part += kinds >> kind & 1 ? figures->stalls[kind] : 0;
        whole += figures->stalls[kind];
    }
    return figures->samples >= LEAST_SAMPLES && whole >= NOTABLE_PART * figures->running_seconds
               ? part / whole
               : NAN;
}

static bool conclude(struct hot_loop *loop, enum bottleneck bottleneck, char *evidence)
{
    loop->bottleneck = bottleneck;
    loop->bottleneck_evidence = evidence;
    return true;
}

static bool waits_for_scattered_lines(struct hot_loop *loop)
{
    double lines = loop->scattered_bytes / CACHE_LINE_BYTES,
           seconds = loop->figures.running_seconds;
    double from_memory = fmin(1, loop->traffic[LEVEL_MEMORY] / loop->traffic[LEVEL_L3]);
    if (!(lines * (L3_LATENCY + from_memory * (MEMORY_LATENCY - L3_LATENCY)) >=
          NOTABLE_PART * seconds) ||
        lines < LEAST_SCATTERED_LINES ||
        loop->scattered_bytes < NOTABLE_PART * loop->traffic[LEVEL_L3] ||
        sampled_part(loop, 1U << STALL_ARITHMETIC) >= CHIEF_PART)
        return false;
    return conclude(
        loop, BOTTLENECK_LATENCY,
        format_text("It takes about %s cache lines from beyond L2 in an order that no prefetcher "
                    "can follow, one every %s.",
                    with_commas(lines).text, as_duration(seconds / lines).text));
}

static bool fills_a_bandwidth(struct hot_loop *loop, const struct ceilings *ceilings)
{
    for (enum memory_level level = LEVEL_MEMORY; level > LEVEL_L1; level--) {
        bool is_measured = ceilings && ceilings->byte_rates[level] > 0;
        double rate = loop->traffic[level] / loop->figures.running_seconds;
        if (rate >= CHIEF_PART *
                        (is_measured ? ceilings->byte_rates[level] : usual_bandwidths[level]) &&
            (is_measured || !(sampled_part(loop, 1U << STALL_ARITHMETIC) >= CHIEF_PART)))
            return conclude(loop, BOTTLENECK_BANDWIDTH,
                            format_text("It takes %s from %s%s.", as_rate(rate).text,
                                        level_name(level),
                                        level == LEVEL_MEMORY ? "" : " and beyond"));
    }
    return false;
}

static bool misses_often(struct hot_loop *loop)
{
    double misses = loop->figures.memory_misses, seconds = loop->figures.running_seconds;
    if (!(misses * MEMORY_LATENCY >= CHIEF_PART * seconds) ||
        sampled_part(loop, 1U << STALL_ARITHMETIC) >= CHIEF_PART)
        return false;
    return conclude(loop,
                    seconds / misses > OVERLAPPED_MISS ? BOTTLENECK_LATENCY : BOTTLENECK_BANDWIDTH,
                    format_text("PAPI_L3_TCM counts a miss of the last cache every %s.",
                                as_duration(seconds / misses).text));
}

static bool samples_show(struct hot_loop *loop, unsigned kinds, double least,
                         enum bottleneck bottleneck, const char *what)
{
    double part = sampled_part(loop, kinds);
    double error = sqrt(part * (1 - part) / (double)loop->figures.samples);
    return part - error >= least &&
           conclude(loop, bottleneck,
                    format_text("%.0f%% of its samples, with what it calls, are on %s.", 100 * part,
                                what));
}

static bool waits_for_irregular_loads(struct hot_loop *loop)
{
    bool stays_in_first_cache = loop->traffic[LEVEL_L2] < 0.05 * loop->bytes;
    return !stays_in_first_cache &&
           samples_show(loop, 1U << STALL_IRREGULAR_ACCESS, CHIEF_PART, BOTTLENECK_LATENCY,
                        "accesses whose address comes from another load or from a search");
}

/* The model of the caches has no sets and no pages, and a long stride runs out of both. */
static bool waits_for_strided_loads(struct hot_loop *loop)
{
    return loop->pattern == ACCESS_CONSTANT &&
           loop->bytes < SLOW_BYTE_RATE * loop->figures.running_seconds &&
           samples_show(
               loop, ACCESSES, MOST_SAMPLES, BOTTLENECK_LATENCY,
               "strided loads and stores, which are too slow to be hitting the nearest caches");
}

/* Samples do not tell which cache serves an access, but a small process needs no far one. */
static bool samples_show_memory(struct hot_loop *loop, const struct run *run)
{
    bool may_miss = false;
    FOR_EACH (process, run->processes)
        may_miss |= !process->peak_memory || process->peak_memory > SMALL_PROCESS;
    if (!may_miss || !(waits_for_irregular_loads(loop) ||
                       samples_show(loop, ACCESSES, MOST_SAMPLES, BOTTLENECK_BANDWIDTH,
                                    "loads and stores, mostly at regular steps")))
        return false;
    char *seen = loop->bottleneck_evidence;
    loop->bottleneck_evidence =
        format_text("%s A run with PROF_COUNT=1 would show which cache they reach.", seen);
    free(seen);
    return true;
}

void find_bottleneck(struct hot_loop *loop, const struct run *run, const struct ceilings *ceilings)
{
    bool has_traffic = !isnan(loop->traffic[LEVEL_MEMORY]);
    if (!(loop->figures.seconds > 0) || waits_for_scattered_lines(loop) ||
        fills_a_bandwidth(loop, ceilings) || misses_often(loop) ||
        (has_traffic ? waits_for_irregular_loads(loop) || waits_for_strided_loads(loop)
                     : samples_show_memory(loop, run)))
        return;
    if (has_traffic && loop->flops > 0 &&
        !(sampled_part(loop, 1U << STALL_OTHER) >= MOST_SAMPLES) &&
        loop->flops > LEAST_FLOP_RATE * loop->figures.running_seconds)
        conclude(loop, BOTTLENECK_ARITHMETIC,
                 format_text("It reaches %.3g GFLOP/s, and the caches keep up with it.",
                             loop->flop_rate / 1e9));
    else if (!samples_show(loop, 1U << STALL_OTHER, CHIEF_PART, BOTTLENECK_INTEGER,
                           "integer work and branches"))
        samples_show(loop, 1U << STALL_ARITHMETIC, 0.35, BOTTLENECK_ARITHMETIC,
                     "floating-point arithmetic");
}
