/* The metrics of a counting run (PROF_COUNT=1), which come from the instructions that ran. */
#pragma once

/* Floating-point operations by the width of their instruction; those of them in single precision;
   and the bytes that instructions load and store. */
enum counted {
    COUNTED_SCALAR,
    COUNTED_128,
    COUNTED_256,
    COUNTED_512,
    COUNTED_SINGLE,
    COUNTED_BYTES,
    COUNTED_KINDS
};

#define COUNTED_METRICS "FLOPS_SCALAR:FLOPS_128:FLOPS_256:FLOPS_512:FLOPS_SINGLE:BYTES_ACCESSED"
