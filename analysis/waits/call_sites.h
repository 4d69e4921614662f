/* The instructions that call MPI, and the OpenMP constructs at which threads meet. */
#pragma once

#include "analysis/symbols/code.h"

/* The same in every process. */
struct call_place {
    uint32_t call, caller; /* regions; the caller may be NONE */
    struct code_module module;
    uint64_t offset; /* of the return address; 0 if the call's region has a place of its own */
};

struct counted_site {
    struct call_place place;
    double calls, seconds;
};

typedef LIST_OF(struct counted_site) site_list;

/* Replaces the list's items with a thread's sites, in the order of their numbers. */
void read_call_sites(site_list *sites, struct run *run, const struct process *process,
                     uint32_t thread_number);

uint64_t call_place_key(const struct call_place *place);

/* The call's region with the file and line of the call; the region itself if those are unknown. */
struct region located_call(struct run *run, const struct call_place *place);

/* "solve.c:12" for such a region of MPI's; else NULL. The caller frees it. */
char *line_of_call(const struct run *run, const struct region *located);

/* Adds the located region of the line at which a thread spends most in a call, and returns it; 0 if
   that is unknown. `routine` may be NONE. */
uint32_t place_of_call(struct run *run, const struct thread *thread, uint32_t call,
                       uint32_t routine);

/* A thread's section of call sites or of syncs, from after its index; empty if it has none. */
struct cursor thread_section(struct run *run, const struct process *process, const char *tag,
                             uint32_t thread_number);
