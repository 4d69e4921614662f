/* In doubles, which hold real shapes exactly and cannot overflow on a damaged one. */
#include "analysis/gpu/occupancy.h"

#include <math.h>

enum {
    REGISTER_UNIT = 256,   /* a warp's registers come in multiples of this */
    RESERVED_SHARED = 1024 /* bytes that the system takes for each block, from capability 8 on */
};

static double round_up(double value, double unit)
{
    return ceil(value / unit) * unit;
}

static double volume(const uint64_t *sides)
{
    return (double)sides[0] * (double)sides[1] * (double)sides[2];
}

struct occupancy occupancy_of(const uint64_t shape[SHAPE_FIELD_COUNT],
                              const uint64_t limits[GPU_LIMIT_COUNT])
{
    double warp_size = (double)limits[LIMIT_WARP_SIZE], most_warps = (double)limits[LIMIT_WARPS];
    double warps = ceil(volume(shape + SHAPE_BLOCK) / warp_size);
    if (!limits[LIMIT_WARP_SIZE] || !limits[LIMIT_WARPS] || warps == 0)
        return (struct occupancy){NAN, "", NAN};
    uint64_t major = limits[LIMIT_CAPABILITY_MAJOR];

    /* Each of the multiprocessor's partitions has registers of its own, and holds whole warps. */
    double partitions = major == 6 && !limits[LIMIT_CAPABILITY_MINOR] ? 2 : 4;
    double registers = round_up((double)shape[SHAPE_REGISTERS] * warp_size, REGISTER_UNIT);
    double by_registers =
        floor(floor((double)limits[LIMIT_REGISTERS] / partitions / registers) * partitions / warps);

    double shared = (double)shape[SHAPE_STATIC_SHARED] + (double)shape[SHAPE_DYNAMIC_SHARED];
    shared = major >= 8 ? round_up(shared + RESERVED_SHARED, 128) : round_up(shared, 256);
    double by_shared = floor((double)limits[LIMIT_SHARED] / shared);

    double by_size = fmin(floor(most_warps / warps), (double)limits[LIMIT_BLOCKS]);
    double blocks = fmin(by_size, fmin(by_registers, by_shared));
    return (struct occupancy){blocks * warps / most_warps,
                              blocks * warps == most_warps ? ""
                              : blocks == by_size          ? "block size"
                              : blocks == by_registers     ? "registers"
                                                           : "shared memory",
                              volume(shape + SHAPE_GRID) /
                                  (blocks * (double)limits[LIMIT_MULTIPROCESSORS])};
}
