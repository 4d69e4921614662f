/* The sampled stacks of a run, with their addresses named. For flat figures, see hot_code.h. */
#pragma once

#include "analysis/symbols/symbols.h"

enum code_role {
    CODE_OF_PROGRAM,
    CODE_OF_C_LIBRARY,
    CODE_OF_OPENMP, /* its runtime, and the part of prof that stands in for it */
    CODE_OF_PROF,
    CODE_OF_KERNEL, /* the vDSO, which has no file */
};

/* An instruction that a sample landed on, or a call on its stack. */
struct site {
    struct code_module module;
    uint64_t offset;
    enum code_role role;
    /* Without the frames inlined from probes and the system's headers, whose time is their
     * caller's. */
    struct code_place place;
    /* One for each frame: its region of KIND_SAMPLE, and the probed routine that it is. Either may
       be NONE. */
    const uint32_t *regions, *routines;
    bool has_routine, is_python;
    bool is_stripped; /* it is in a library, and has no name */
    /* Of a call that leads into such code in another module: the function that it asked for, as a
       region; or NONE. */
    uint32_t callee;
    bool is_blind; /* it has no name, yet its module has routines that only samples can time */
};

struct sampled_run {
    LIST_OF(struct site) sites;
    uint32_t gap_region, kernel_region, blocked_region, measurement_region;
    bool has_julia; /* and so these three regions */
    uint32_t collector_region, compiler_region, julia_region;

    bool has_detail; /* PROF_SAMPLING was on; else only the modules that estimates need are named */

    /* For thread_samples_load. */
    LIST_OF(struct code_module) modules;
    struct index module_by_key, site_by_key, region_by_stem, section_by_thread, untimed_by_thread;
    struct index installed_regions; /* see is_of_installed_library */
    struct index call_stacks_by_thread, event_stacks_by_thread, counted_modules;
    uint32_t **modules_of_process; /* each list starts with its length */
};

/* One frame of a tree of stacks. Those with a count were innermost in that many samples. */
struct stack_frame {
    uint32_t parent; /* an earlier one; NONE for a root, which stands for its probe alone */
    uint32_t probe;  /* the node of the thread's profile that was current */
    uint32_t site;   /* NONE for a root, and for callers that were not recorded */
    uint64_t count;
    double running, in_kernel, blocked; /* seconds: in its own code, in the kernel's, and asleep */
    uint32_t first_overflow;            /* see frame_overflows */
    bool has_routine, is_blind; /* on the stack up to here: any probed one; none but a blind site */
};

/* Starts zeroed, and is reused from thread to thread. */
struct thread_samples {
    uint32_t flags;   /* enum sampled_thread_flag */
    bool lacks_sleep; /* see THREAD_OF_RUNTIME: only the time that it ran counts */
    double earlier;   /* seconds that were sampled before the thread's record began */
    LIST_OF(struct stack_frame) frames;
    uint32_t metric_mask; /* the run's metrics that were sampled by their overflows */
    LIST_OF(double) overflows;
};

/* A shared library in a `lib` directory outside the run's own; and a sampled routine of one. */
bool is_installed_library(const struct run *run, const char *path);
bool is_of_installed_library(const struct run *run, uint32_t region);

bool is_users_file(const char *path);
bool is_library(const char *path);
bool is_system_header(const char *file);

/* Names the run's samples and adds their regions. Every opened run goes through this. */
void sampled_run_open(struct run *run);

/* From now on, runs also name the code whose samples no figure needs. */
void name_all_samples(void);

/* NULL if the run was not sampled with PROF_SAMPLING. */
const struct sampled_run *sampled_run_of(const struct run *run);

/* Was this process? The run need not have been opened. */
bool has_sampled_rows(const struct process *process);

/* As sampled_run_of, also where the samples are only for estimates. */
const struct sampled_run *samples_of_run(const struct run *run);

/* Past its thread's number; empty if the thread has none. See untimed.h. */
struct cursor untimed_section_of(const struct run *run, const struct thread *thread);

/* The same, for which of its events have which stack. See event_paths.h. */
struct cursor event_stacks_section_of(const struct run *run, const struct thread *thread);

/* The stacks of its allocations and its I/O, which hold no samples. False if it has none. */
bool call_stacks_load(struct thread_samples *stacks, const struct run *run,
                      const struct thread *thread);

/* False if the thread has none. */
bool thread_samples_load(struct thread_samples *samples, const struct run *run,
                         const struct thread *thread);
void thread_samples_free(struct thread_samples *samples);

/* How many of a metric's events the frame's samples stand for. */
static inline double frame_overflows(const struct thread_samples *samples,
                                     const struct stack_frame *frame, uint32_t metric)
{
    return samples->metric_mask >> metric & 1
               ? samples->overflows.items[frame->first_overflow + metric]
               : 0;
}
