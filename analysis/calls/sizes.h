/* The calls of BLAS, LAPACK and FFTW, by routine, class of size and calling routine. */
#pragma once

#include "analysis/model/selection.h"
#include "analysis/symbols/code.h"
#include "runtime/format/call_sections.h"

struct sized_calls {
    uint32_t region;
    struct code_frame caller; /* its routine is "" if unknown; the line is that of most calls */
    bool is_inner;            /* made by another routine whose sizes are recorded */
    uint64_t least[SIZE_DIMENSIONS], most[SIZE_DIMENSIONS]; /* 0 for one that it does not have */
    double calls, operations, seconds; /* the operations are 0 if they are not known */
    bool is_estimated;                 /* only some of the calls were timed */
    double calls_at_line;
};

typedef LIST_OF(struct sized_calls) sized_list;

bool has_call_sizes(const struct run *run);

/* Summed over the threads, with the most time first. The caller frees `items`. */
sized_list call_sizes_of(struct run *run, const thread_list *threads);

/* Allocated: "64 x 64 x 33-64", "256, 10 at a time". */
char *size_text(const struct sized_calls *calls);
