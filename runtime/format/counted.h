/* The metrics of a counting run (PROF_COUNT=1), which come from the instructions that ran. */
#pragma once

/* Floating-point operations by the width of their instruction; those of them in single precision;
   the bytes that instructions load and store; and an estimate of those that each cache misses. */
enum counted {
    COUNTED_SCALAR,
    COUNTED_128,
    COUNTED_256,
    COUNTED_512,
    COUNTED_SINGLE,
    COUNTED_BYTES,
    COUNTED_PAST_L1,
    COUNTED_PAST_L2,
    COUNTED_PAST_L3,
    COUNTED_SCATTERED, /* of those past L2, the ones that are far from the last few */
    COUNTED_KINDS
};

#define TRAFFIC_PREFIX "BYTES_PAST_L"
#define COUNTED_METRICS                                                                      \
    "FLOPS_SCALAR:FLOPS_128:FLOPS_256:FLOPS_512:FLOPS_SINGLE:BYTES_ACCESSED:" TRAFFIC_PREFIX \
    "1:" TRAFFIC_PREFIX "2:" TRAFFIC_PREFIX "3:" TRAFFIC_PREFIX "2_SCATTERED"
