/* Translates one basic block: a copy of its instructions that also adds up their work. */
#pragma once

#include <stdbool.h>

#include "runtime/counting/emit.h"

enum {
    MOST_BLOCK_INSTRUCTIONS = 128,
    MOST_BLOCK_BYTES = 32768
};

/* What a block needs from the cache that holds it. */
struct block_surroundings {
    const uint8_t *cache;
    const uint8_t *lookup;    /* goes to the translation of RCX, whose own value is in saved[0] */
    const uint8_t *miss;      /* goes to the translation of `target`, and fills in `link` */
    const uint8_t *observers; /* a copy of traffic_observers */
};

/* Returns the size of the original; 0, with nothing written, if its first instruction is unknown.
 */
size_t translate_block(struct emitter *out, const struct block_surroundings *around,
                       const uint8_t *code, bool is_counted);
