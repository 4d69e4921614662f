/* Writes the code that shows the addresses of loads and stores to the model of the caches. */
#pragma once

#include "runtime/counting/emit.h"
#include "runtime/x86/decode.h"

enum {
    REMEMBERED_ADDRESSES = 8
};

/* For one block. It starts as zeros, but for `observers`. */
struct access_watch {
    const uint8_t *observers; /* in the cache, a copy of traffic_observers */
    struct x86_address shown[REMEMBERED_ADDRESSES];
    unsigned shown_count;
};

/* Goes before the copy of each instruction in turn. It keeps every register and flag. */
void emit_access(struct emitter *out, struct access_watch *watch, const uint8_t *code,
                 const struct x86_instruction *op);
