/* Where the samples fell, by instruction, by source line and by compiled routine.

   These are the samples' own figures, summed over the threads: seconds running user code, seconds
   in the kernel, and seconds asleep. They cover time inside MPI and other libraries too. */
#pragma once

#include "analysis/model/selection.h"
#include "analysis/sampling/samples.h"

struct hot_instruction {
    const struct site *site; /* its module, offset and frames; binary_bytes_at gives its bytes */
    double running;
};

struct hot_line {
    const char *file, *routine;
    uint32_t line;
    double running;   /* on the line itself */
    double inclusive; /* in any state, on it or in what it calls */
};

/* As the linker sees it, and as perf reports it: with all that was inlined in it. */
struct hot_routine {
    const char *name, *module;
    double running;
};

struct hot_code {
    uint64_t samples;
    double running, in_kernel, blocked;
    double running_without_line;
    LIST_OF(struct hot_instruction) instructions; /* each list has the most running first */
    LIST_OF(struct hot_line) lines;
    LIST_OF(struct hot_routine) routines;
};

/* Empty if the threads were not sampled. It lasts as long as the run. */
struct hot_code find_hot_code(const struct run *run, const thread_list *threads);
void hot_code_free(struct hot_code *code);

/* On a core or asleep. */
static inline double sampled_time(const struct hot_code *code)
{
    return code->running + code->in_kernel + code->blocked;
}

/* The binary with the most time in code that has no lines. */
struct code_module module_without_lines(const struct hot_code *code);
