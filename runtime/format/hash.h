/* The hash behind the keys of sites, names and jobs. Probes hold such keys, so it must not change.
 */
#pragma once

#include <stdint.h>
#include <string.h>

#define SITE_HASH_START 0xCBF29CE484222325U

static inline uint64_t site_hash(uint64_t hash, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001B3U;
    return hash;
}

static inline uint64_t site_hash_text(uint64_t hash, const char *text)
{
    return site_hash(hash, text, strlen(text));
}

/* Spreads a hash over the low bits, which index the tables. Positive, for Fortran, and never 0. */
static inline uint64_t site_finish_key(uint64_t hash)
{
    hash = (hash ^ (hash >> 32)) * 0x9E3779B97F4A7C15U;
    return ((hash ^ (hash >> 29)) & (UINT64_MAX >> 2)) | (uint64_t)1 << 62;
}

static inline uint64_t text_key(const char *text)
{
    return site_finish_key(site_hash_text(SITE_HASH_START, text));
}
