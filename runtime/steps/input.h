/* Tells a loop that works through its input, as a compressor's does, from a loop over time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What the kernel had counted for the process by some step. */
struct input_read {
    uint64_t step; /* 0 if it was never asked */
    uint64_t calls, bytes;
};

/* Have the steps since `earlier` each read some input? It brings `earlier` up to date. */
bool profrt_steps_read_input(struct input_read *earlier, uint64_t step);
