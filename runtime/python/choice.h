/* Which functions PROF_CALLS has chosen. */
#pragma once

#include "runtime/python/interpreter.h"
#include "runtime/record/region.h"
#include "runtime/system/lock.h"

enum {
    ANSWER_BITS = 16
};

/* For recent code, by its address. Python could keep them with the code, but would then call the
   deallocators of other tools' data for code that has none. */
extern struct answer {
    python_object *code;
    struct prof_region *region;
} * answers;

/* While the runtime starts. False when memory has run out. */
bool choice_start(void);

struct prof_region *choose_region(python_object *code);

static inline struct answer *answer_for(const python_object *code)
{
    return &answers[(uintptr_t)code * 0x9E3779B97F4A7C15U >> (64 - ANSWER_BITS)];
}

/* NULL if the code is not chosen. The caller holds the interpreter's lock. */
static inline struct prof_region *chosen_region(python_object *code)
{
    const struct answer *answer = answer_for(code);
    return LIKELY(answer->code == code) ? answer->region : choose_region(code);
}
