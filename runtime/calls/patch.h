/* What each processor provides: code that leads a function's calls into the runtime. Nothing in the
   program is changed here; the changes are listed, to be made once the new code can run. */
#pragma once

#include "runtime/calls/function.h"
#include "runtime/calls/library.h"

enum {
    LONGEST_EDIT = 8,
    USUAL_ENTRY_SIZE = 160,
    LONGEST_ENTRY = 2048,
};

struct edit {
    const uint8_t *place;
    uint8_t bytes[LONGEST_EDIT];
    size_t size;
};

/* From `offset` on, a detour does what the program's own code does at `counter`. */
struct landmark {
    uint32_t offset;
    uint32_t pushed; /* bytes by which the stack is deeper than there */
    uintptr_t counter;
};

/* The code for one library's functions, within reach of their branches. */
struct detours {
    uint8_t *start, *at, *end;
    struct writer edits, landmarks;
};

static inline void add_landmark(struct detours *detours, const uint8_t *at, const void *original,
                                unsigned pushed)
{
    struct landmark landmark = {(uint32_t)(at - detours->start), pushed, (uintptr_t)original};
    format_put_bytes(&detours->landmarks, &landmark, sizeof landmark);
}

static inline void add_edit(struct detours *detours, struct edit edit)
{
    format_put_bytes(&detours->edits, &edit, sizeof edit);
}

/* How far a function's first instruction can jump. */
extern const size_t patch_reach;

/* For a function that is patched in place. Sets its body, and returns why it cannot be, or NULL.
   There is room for LONGEST_ENTRY bytes. */
const char *plan_patch(struct detours *detours, const struct library *library,
                       struct function *function);

/* For a function that stays as it is. Returns the address that callers are to be given. */
void *write_entry(struct detours *detours, struct function *function);

bool reads_return_address(const uint8_t *code, size_t size);
