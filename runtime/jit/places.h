/* The places in a virtual machine's code that samples can land on. A frame holds a place's own
   address, which never comes to mean anything else, as that of compiled code may. Any thread may
   call these, from a signal handler too. */
#pragma once

#include <stdatomic.h>

#include "runtime/sampling/rewriters.h"

struct method {
    const char *name, *file;
    uint32_t line; /* 0 if it is unknown */
};

struct place {
    const struct method *_Atomic method; /* NULL until it is known */
    struct place *caller;                /* the call that it was inlined at, or NULL */
    struct place *next_seen;
    uint32_t line;
    atomic_bool is_seen; /* in a sample, so that the record must name it */
};

/* With profrt_add_rewriter's conditions. */
bool places_start(void (*rewrite)(struct unwinder *, pid_t, struct stack *), const char *module);

/* Zeroed, and never freed. NULL past a limit. */
void *places_allocate(size_t size);
const struct method *method_new(const char *name, const char *file, uint32_t line);

/* A place that is known by a key, which is not 0. */
struct keyed_place {
    struct place place;
    uint64_t key;
    struct keyed_place *same_bucket, *older;
};
extern struct keyed_place *_Atomic newest_keyed_place;

/* Made if need be. NULL past the limit. */
struct place *place_of_key(uint64_t key);

struct frame frame_at(struct place *place);

/* For code in anonymous memory, the offset is the address, and no file is so large. */
static inline bool is_generated(const struct frame *frame)
{
    return frame->offset >> 32;
}
