/* Seeded damage to a text, for testing that a parser survives anything. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A copy, with a terminator, in which a few stretches are cut, repeated or replaced by a random
   byte or by one of `words`, which ends with NULL. The caller frees it. */
char *mutate_text(const char *text, const char *const *words, uint64_t *random, size_t *size);
