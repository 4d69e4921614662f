/* How a probe names its site. The descriptor is a string constant,

       KIND-LETTER name TAB first-line TAB last-line TAB file [NEWLINE compiler]

   and the key is the hash of its first line. One site in each file names the compiler, for the
   record. Neither descriptor nor key is an address, so a header's routine is one site in every file
   that includes it, and a library loaded where another was is not mistaken for it. */
#pragma once

#include <stdint.h>
#include <string.h>

#define SITE_DESCRIPTOR_FORMAT "%c%s\t%u\t%u\t%s"

/* A loop is named "Loop: ROUTINE, line N", and the event that counts its trips
   "Loop trips: ROUTINE, line N". */
#define SITE_LOOP_PREFIX "Loop: "
#define SITE_TRIPS_PREFIX "Loop trips: "

/* The ELF section that lists, as descriptors, the trivial routines that got no probe. */
#define SITE_UNPROBED_SECTION ".prof_unprobed"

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

static inline uint64_t site_key(const char *descriptor)
{
    return site_finish_key(site_hash(SITE_HASH_START, descriptor, strcspn(descriptor, "\n")));
}
