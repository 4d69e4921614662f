/* The size of a trivial routine, the same in every language. */
#pragma once

/* Operators, subscripts and calls, with those of the routines that it calls. */
enum {
    MOST_TRIVIAL_OPERATIONS = 64
};

/* Of a loop that a compiler is taken to unroll whole. */
enum {
    MOST_UNROLLED_TRIPS = 8
};
