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

enum {
    LEAST_SAMPLES = 12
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
    return part >= least &&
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

void find_bottleneck(struct hot_loop *loop, const struct ceilings *ceilings)
{
    const unsigned accesses = 1U << STALL_REGULAR_ACCESS | 1U << STALL_IRREGULAR_ACCESS;
    bool has_traffic = !isnan(loop->traffic[LEVEL_MEMORY]);
    if (!(loop->figures.seconds > 0) || waits_for_scattered_lines(loop) ||
        fills_a_bandwidth(loop, ceilings) || misses_often(loop) ||
        waits_for_irregular_loads(loop) ||
        (!has_traffic && samples_show(loop, accesses, 0.7, BOTTLENECK_BANDWIDTH,
                                      "loads and stores, mostly in order")))
        return;
    if (has_traffic && loop->flops > 0 && !(sampled_part(loop, 1U << STALL_OTHER) >= 0.7) &&
        loop->flops > LEAST_FLOP_RATE * loop->figures.running_seconds)
        conclude(loop, BOTTLENECK_ARITHMETIC,
                 format_text("It reaches %.3g GFLOP/s, and the caches keep up with it.",
                             loop->flop_rate / 1e9));
    else if (!samples_show(loop, 1U << STALL_OTHER, CHIEF_PART, BOTTLENECK_INTEGER,
                           "integer work and branches"))
        samples_show(loop, 1U << STALL_ARITHMETIC, 0.35, BOTTLENECK_ARITHMETIC,
                     "floating-point arithmetic");
}
