/* The names that users give to the API. Each is looked up by a hash of its text, on every call. */
#pragma once

#include <string.h>

#include "runtime/core/thread.h"

/* Weak, so that a program with a routine of the same name still links statically. */
#define API_FUNCTION __attribute__((weak))
#define API_INTERNAL __attribute__((visibility("hidden")))
#define API_INLINE static inline __attribute__((always_inline))

/* Not terminated, because Fortran's is not. */
struct name_text {
    const char *bytes;
    size_t length;
};

struct prof_name {
    uint64_t key; /* of its text, whatever its kind */
    struct prof_region *region;
    atomic_bool misuse_reported;
    atomic_bool is_range; /* see ranges.h; those of different owners may overlap */
};

API_INTERNAL extern struct prof_map profrt_names;

API_INLINE struct name_text c_text(const char *text)
{
    return text ? (struct name_text){text, strlen(text)} : (struct name_text){"(null)", 6};
}

API_INLINE uint64_t word_at(const char *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

API_INLINE uint64_t mix_words(uint64_t a, uint64_t b)
{
    __uint128_t product = (__uint128_t)(a ^ 0xA0761D6478BD642FU) * (b ^ 0xE7037ED1A0B428DBU);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Takes 16 bytes at a step, and covers a short name with two reads that may overlap. */
API_INLINE uint64_t name_key(struct name_text text)
{
    const char *at = text.bytes, *end = at + text.length;
    uint64_t hash = text.length * 0x9E3779B97F4A7C15U, first = 0, last = 0;
    if (text.length >= 8) {
        for (; end - at > 16; at += 16)
            hash = mix_words(word_at(at, 8), word_at(at + 8, 8) ^ hash);
        first = word_at(end - at < 8 ? end - 8 : at, 8);
        last = word_at(end - 8, 8);
    } else if (text.length >= 4) {
        first = word_at(at, 4);
        last = word_at(end - 4, 4);
    } else if (text.length) {
        first = word_at(at, 1) << 8 | word_at(at + text.length / 2, 1);
        last = word_at(end - 1, 1);
    }
    return mix_words(first, last ^ hash) | (uint64_t)1 << 63;
}

/* Adds a name. Past a limit it gives one that stands for many. NULL when memory has run out. */
API_INTERNAL struct prof_name *profrt_name_add(enum region_kind kind, struct name_text text);

API_INLINE struct prof_name *profrt_name(enum region_kind kind, struct name_text text)
{
    struct prof_name *name = profrt_map_find(&profrt_names, name_key(text) ^ kind);
    return LIKELY(name) ? name : profrt_name_add(kind, text);
}

/* The iterations that share an instance with `number`: itself below 100, and from there on those
   with the same first two digits. */
struct iterations {
    uint64_t first, last;
};
API_INTERNAL struct iterations profrt_iterations_around(uint64_t number);

/* "stem[7]" or "stem[120-129]". */
API_INTERNAL struct prof_name *profrt_instance_name(enum region_kind kind, struct name_text stem,
                                                    struct iterations iterations);

enum {
    LONGEST_NAME = 1024 /* bytes, with the terminator; the rest is cut */
};

/* Copies the text, with a terminator, and returns `buffer`. */
API_INTERNAL char *profrt_terminate(char buffer[LONGEST_NAME], struct name_text text);
