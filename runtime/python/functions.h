/* The Python functions that the process has been seen to run. A function is known by its name, file
   and first line, and never by an address, which Python soon gives to other code. So its key is the
   same in every process. Async-signal-safe. */
#pragma once

#include "runtime/output/encode.h"
#include "runtime/python/reader.h"

struct started_timer {
    struct started_timer *next;
    const struct prof_region *region;
};

struct function {
    struct function *same_bucket;
    uint64_t key; /* without the bits of PYTHON_LINE_MASK */
    const char *file;
    const char *_Atomic qualified_name;
    struct started_timer *_Atomic timers;
    struct prof_region *region; /* if PROF_CALLS has chosen it */
    uint32_t first_line;
    bool is_judged;          /* by PROF_CALLS */
    bool is_hidden;          /* it is prof.py's, or the interpreter's */
    atomic_bool is_in_stack; /* so the record must name it */
    char name[];
};

struct string_buffers {
    char name[LONGEST_STRING], file[LONGEST_STRING];
};

bool functions_start(void);

/* `code` is a code object, or a copy of one. NULL if it is none, or if the table is full. */
struct function *function_of(struct memory *memory, const void *code,
                             struct string_buffers *buffers);

/* The same for a caller that holds the interpreter's lock. */
struct function *function_of_running(uintptr_t code);

/* Such as "Solver.step". */
const char *function_name(struct function *function);

void function_starts_timer(struct function *function, const struct prof_region *timer);

/* For the functions of this file that have not been seen yet. */
void functions_hide(const char *file);

void functions_encode(struct prof_encoding *encoding);
