/* The functions that PROF_CALLS chose, over all of a run's processes. */
#pragma once

#include "analysis/symbols/code.h"
#include "analysis/symbols/ranges.h"

struct patched_library {
    struct code_module module;
    size_t chosen, called, refused;
    range_list functions;         /* those that were called; a value is a region */
    struct index region_by_frame; /* the same, by patched_frame_key */
};

struct chosen_pattern {
    const char *text;
    bool has_matched;
};

/* A function that was left alone, or only counted. */
struct untimed_function {
    uint32_t library;
    const char *name, *reason;
};

struct patched {
    LIST_OF(struct patched_library) libraries;
    LIST_OF(struct chosen_pattern) patterns;
    LIST_OF(struct untimed_function) untimed;
    struct index library_by_region;
    double sized_calls; /* whose sizes were recorded */
};

void attach_patched(struct run *run, const struct patched *patched);

/* NULL if the run chose none. */
const struct patched *patched_of(const struct run *run);

/* The executable or library of a patched function; NULL for any other region. */
const char *patched_binary(const struct run *run, uint32_t region);

static inline uint64_t patched_frame_key(const struct code_frame *frame)
{
    return hash_text(1 + frame->routine_line, frame->routine);
}

/* The patched function that holds an address, or NONE. The address's outermost frame tells whose a
   cold part is, which the compiler has put elsewhere. */
uint32_t patched_function_at(const struct run *run, struct code_module module, uint64_t offset,
                             const struct code_frame *frame);
