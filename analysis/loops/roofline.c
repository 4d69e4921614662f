#include "analysis/loops/roofline.h"

#include <math.h>
#include <string.h>

#include "analysis/support/text.h"

/* A ceiling is what one kernel reached, and a real cache keeps more than its model does. A loop
   that passes a ceiling by less than this is at its roof. */
#define BARELY 1.3
#define NEAR_THE_ROOF 0.7

/* Vectors hold twice as many single-precision elements. */
static double compute_roof(const struct hot_loop *loop, const struct ceilings *ceilings,
                           unsigned width)
{
    double singles = width && loop->single_share > 0 ? loop->single_share : 0;
    double rate = ceilings->flop_rates[width];
    return (rate > 0 ? rate : vector_peak(ceilings)) / (1 - singles / 2);
}

/* The part of a loop's time that its operations would take at the peaks of their widths. The roof
   is named for the width that takes the most. */
static struct placement by_operations(const struct hot_loop *loop, const struct ceilings *ceilings)
{
    static const char *const peaks[] = {"scalar peak", "128-bit peak", "256-bit peak",
                                        "512-bit peak"};
    struct placement placement = {0};
    double most = 0;
    for (unsigned width = 0; width < KERNEL_WIDTHS; width++) {
        double use =
            loop->flop_rate * loop->width_shares[width] / compute_roof(loop, ceilings, width);
        placement.use += use > 0 ? use : 0;
        placement.roof = use > most ? peaks[width] : placement.roof;
        most = fmax(most, use);
    }
    return placement;
}

static struct placement by_bytes(const struct hot_loop *loop, const struct ceilings *ceilings)
{
    struct placement placement = {0};
    for (enum memory_level level = 0; level < LEVEL_COUNT; level++) {
        if (!(ceilings->byte_rates[level] > 0))
            continue;
        double use = loop->traffic[level] / loop->figures.seconds / ceilings->byte_rates[level];
        if (use > BARELY && level != LEVEL_L1) {
            placement.outrun = level_name(level);
        } else if (use > placement.use) {
            placement.roof = level_name(level);
            placement.use = use;
        }
    }
    return placement;
}

/* A loop far above its roof stays there, with a gain below 1, for the reader to see. */
static double gain_from(double use)
{
    return use > 1 && use <= BARELY ? 1 : 1 / use;
}

struct placement place_loop(const struct hot_loop *loop, const struct ceilings *ceilings)
{
    if (!(loop->byte_rate > 0) || isnan(loop->flop_rate))
        return (struct placement){NULL, NAN, NULL, false, NAN, NAN, NAN, NAN, NAN, NAN};
    double peak = 0;
    for (unsigned width = 0; width < KERNEL_WIDTHS; width++)
        peak =
            fmax(peak, ceilings->flop_rates[width] > 0 ? compute_roof(loop, ceilings, width) : 0);
    struct placement placement = by_bytes(loop, ceilings), compute = by_operations(loop, ceilings);
    placement.fraction_of_peak = loop->flop_rate / peak;
    placement.gain_with_vectors = gain_from(fmax(placement.use, placement.fraction_of_peak));
    placement.gain_to_top = gain_from(
        fmax(loop->byte_rate / ceilings->byte_rates[LEVEL_L1], placement.fraction_of_peak));
    if (compute.use > placement.use) {
        placement.roof = compute.roof;
        placement.use = compute.use;
    }
    placement.is_memory_bound =
        placement.roof == level_name(LEVEL_MEMORY) && placement.use >= NEAR_THE_ROOF;
    placement.gain = gain_from(placement.use);
    placement.roof_rate = placement.gain * loop->flop_rate;
    placement.top_rate = placement.gain_to_top * loop->flop_rate;
    return placement;
}

/* The threads and ranks on each host that ran the hottest loop. */
static unsigned busy_cores(const struct loop_report *report)
{
    return (unsigned)ceil(report->loops.items->figures.threads /
                          (double)run_host_count(report->run));
}

char *ceilings_mismatch(const struct loop_report *report, const struct ceilings *ceilings)
{
    if (!report->loops.count)
        return NULL;
    bool is_same_host = false;
    FOR_EACH (process, report->run->processes)
        is_same_host |= !strcmp(process_fact(process, "host"), ceilings->host);
    if (!is_same_host)
        return format_text(
            "The ceilings are those of %s, but the program ran on %s. If the two differ, "
            "run 'prof roofline --measure' on a node like that one.",
            ceilings->host, run_fact(report->run, "host"));
    unsigned busy = busy_cores(report);
    if (!busy || busy == ceilings->threads)
        return NULL;
    return format_text("The hottest loop ran on %u thread%s of each host, but the ceilings were "
                       "measured with %u. Cores share the bandwidth of L3 and memory; 'prof "
                       "roofline --threads %u' measures their share.",
                       busy, plural(busy), ceilings->threads, busy);
}

text_list placement_warnings(const struct hot_loop *loop, const struct placement *placement)
{
    text_list warnings = {0};
    if (placement->use > 1)
        APPEND(warnings, format_text("%.0f%% of the measured ceiling", 100 * placement->use));
    if (placement->outrun)
        APPEND(warnings, format_text("faster than %s would allow", placement->outrun));
    if (placement->roof && isnan(loop->traffic[LEVEL_MEMORY]))
        APPEND(warnings, copy_text("traffic beyond L1 not known"));
    return warnings;
}
