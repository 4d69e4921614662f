/* The sizes of the calls of BLAS, LAPACK and FFTW, for each thread, function, caller and class of
   size. They are timed apart from the tree, whose timing may stop. */
#pragma once

#include "runtime/calls/function.h"
#include "runtime/calls/registers.h"
#include "runtime/format/call_sections.h"

struct call_size {
    uint32_t dimensions[SIZE_DIMENSIONS];
    uint64_t operations;
};

struct size_tally {
    struct size_tally *next;
    const struct function *function;
    const struct prof_module *caller_module; /* or NULL */
    uintptr_t caller;
    bool is_inner; /* within another call whose size is recorded */
    bool is_outer; /* such a call has been made within one of these */
    struct call_size last;
    uint64_t unseen_until; /* up to so many calls, those of the last size need only be counted */
    uint32_t least[SIZE_DIMENSIONS], most[SIZE_DIMENSIONS]; /* 0 for one that it does not have */
    uint64_t calls, operations;
    /* Those that stand for themselves, and those that stand for the untimed ones too. */
    struct timed_calls {
        uint64_t calls;
        int64_t ticks;
    } exact, sampled;
};

/* What a call that is under way must remember. */
struct sized_call {
    const struct function *function; /* NULL if nothing */
    struct size_tally *tally;        /* or NULL */
    struct timed_calls *timing;      /* NULL if it is not timed */
    int64_t start;
    struct call_size size; /* of a plan that is being made */
};

/* The part's index in a thread's part_data. */
extern unsigned sizes_slot;

/* Without `call`, it is only counted. `outer` may be NULL. */
void sizes_enter(struct sized_call *call, const struct function *function,
                 const struct entry_registers *registers, const struct sized_call *outer);

/* Counts a call that is like the last from its place, if its end need not be seen. */
bool sizes_count_again(const struct function *function, const struct entry_registers *registers,
                       bool is_inner);
void sizes_leave(const struct sized_call *call, uintptr_t result);

struct prof_thread;
struct size_tally *first_size_tally(const struct prof_thread *thread);
