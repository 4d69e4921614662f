/* For one entry of a loop, which trips have used each location. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/format/caches.h"

/* Trips count from 1. The low bits of `writer` hold the state below, and the rest of it and of
   `reader` says which hook it was. */
struct cell {
    uint32_t written, first_read;
    uint32_t writer, reader;
};

enum {
    CELL_OPERATION = 15, /* in `writer`: only updates of this kind have changed it */
    CELL_SHARED = 1      /* in `reader`: those were in several trips */
};

/* A cache line, with a cell for each of the smallest pieces that it has been used in. */
struct shadow_line {
    uintptr_t number;
    struct shadow_line *next;
    struct cell *cells;
    uint32_t bytes_used;
    uint8_t shift;    /* a cell stands for 2 to this power bytes */
    uint8_t thinning; /* the shadow's, when the line was added */
    uint8_t owner;    /* see variables.h */
    uint8_t offset;   /* of its first access */
};

struct chunk;

/* Starts zeroed. When memory runs short it takes only one new line in 2, then in 4, and so on.
   Once it has taken a line, it sees every access to it. */
struct shadow {
    struct shadow_line **buckets;
    size_t mask, line_count;
    unsigned thinning;
    struct chunk *chunks;
    size_t chunk_count, next_thinning;
    char *unused, *end;
};

static inline struct shadow_line **shadow_bucket(const struct shadow *shadow, uintptr_t number)
{
    return &shadow->buckets[(number + (number >> 8) * 0x9E3779B1U) & shadow->mask];
}

static inline struct shadow_line *shadow_find(const struct shadow *shadow, uintptr_t number)
{
    struct shadow_line *line = *shadow_bucket(shadow, number);
    while (line && line->number != number)
        line = line->next;
    return line;
}

/* Every dependence has a write, while most lines are only read. So written ones are kept longer. */
static inline unsigned shadow_thinning(const struct shadow *shadow, bool is_written)
{
    unsigned favour = is_written ? 3 : 0;
    return shadow->thinning > favour ? shadow->thinning - favour : 0;
}

static inline bool shadow_takes(const struct shadow *shadow, uintptr_t number, bool is_written)
{
    unsigned thinning = shadow_thinning(shadow, is_written);
    return !thinning || !(number * 0x9E3779B97F4A7C15U >> (64 - thinning));
}

/* These fail only when memory has run out. */
bool profrt_shadow_open(struct shadow *shadow);
struct shadow_line *profrt_shadow_add(struct shadow *shadow, uintptr_t number, unsigned shift);
bool profrt_shadow_refine(struct shadow *shadow, struct shadow_line *line, unsigned shift);

/* For memory that has just been allocated, and so has no past. */
void profrt_shadow_forget(struct shadow *shadow, uintptr_t address, size_t size);

void profrt_shadow_close(struct shadow *shadow);

#define FOR_EACH_SHADOW_LINE(line, shadow)                                           \
    for (size_t line##_bucket = 0; line##_bucket <= (shadow)->mask; line##_bucket++) \
        for (struct shadow_line *line = (shadow)->buckets[line##_bucket]; (line);    \
             (line) = (line)->next)
