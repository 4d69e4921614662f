#include "analysis/loops/roofline.h"

#include <math.h>
#include <string.h>

#define BARELY 1.3

/* Vectors hold twice as many single-precision elements. */
static double compute_roof(const struct hot_loop *loop, const struct ceilings *ceilings,
                           unsigned width)
{
    double singles = width && loop->single_share > 0 ? loop->single_share : 0;
    return ceilings->flop_rates[width] / (1 - singles / 2);
}

static void consider(struct placement *placement, const char *roof, double gain)
{
    if (gain >= 1 && gain <= placement->gain) {
        placement->roof = roof;
        placement->gain = gain;
    }
}

struct placement place_loop(const struct hot_loop *loop, const struct ceilings *ceilings)
{
    static const char *const peaks[] = {"scalar peak", "128-bit peak", "256-bit peak",
                                        "512-bit peak"};
    if (!(loop->byte_rate > 0) || isnan(loop->flop_rate))
        return (struct placement){NULL, NULL, NAN, NAN, NAN, NAN, NAN};
    unsigned widest = 0;
    for (unsigned width = 1; width < KERNEL_WIDTHS; width++)
        widest = ceilings->flop_rates[width] > ceilings->flop_rates[widest] ? width : widest;
    double peak = compute_roof(loop, ceilings, widest);
    double to_cache = ceilings->byte_rates[LEVEL_L1] / loop->byte_rate;
    double to_peak = loop->flop_rate > 0 ? peak / loop->flop_rate : INFINITY;

    /* A loop above the top stays there, with a gain below 1, for the reader to see. */
    struct placement placement = {to_cache < to_peak ? level_name(LEVEL_L1) : peaks[widest],
                                  .fraction_of_peak = loop->flop_rate / peak};
    placement.gain = placement.gain_to_top = fmin(to_cache, to_peak);
    for (enum memory_level level = LEVEL_L2; level < LEVEL_COUNT; level++) {
        double gain = ceilings->byte_rates[level] / loop->byte_rate;
        consider(&placement, level_name(level), gain);
        if (gain < 1 && gain * BARELY >= 1)
            placement.just_passed = level_name(level);
    }
    unsigned own = loop->bits >= 512 ? 3 : loop->bits / 128;
    if (loop->flop_rate > 0)
        consider(&placement, peaks[own], compute_roof(loop, ceilings, own) / loop->flop_rate);
    placement.roof_rate = placement.gain * loop->flop_rate;
    placement.top_rate = placement.gain_to_top * loop->flop_rate;
    return placement;
}

char *host_mismatch(const struct run *run, const struct ceilings *ceilings)
{
    FOR_EACH (process, run->processes)
        if (!strcmp(process_fact(process, "host"), ceilings->host))
            return NULL;
    return format_text(
        "The ceilings are those of %s, but the program ran on %s. If the two differ, "
        "run 'prof roofline --measure' on a node like that one.",
        ceilings->host, run_fact(run, "host"));
}
