/* How a probe names its site. The descriptor is a string constant,

       KIND-LETTER name TAB first-line TAB last-line TAB file [NEWLINE compiler] [NEWLINE pattern]

   and the key is the hash of its first line. One site in each file names the compiler, for the
   record. Neither descriptor nor key is an address, so a header's routine is one site in every file
   that includes it, and a library loaded where another was is not mistaken for it.

   The key of a template's instance differs from that, by an exclusive or with either its values or
   the address of its __PRETTY_FUNCTION__. The pattern is its name with marks where those go. */
#pragma once

#include "runtime/format/hash.h"
#include "runtime/format/loop_notes.h"
#include "runtime/format/search.h"
#include "runtime/format/site_text.h"

static inline uint64_t site_key(const char *descriptor)
{
    return site_finish_key(site_hash(SITE_HASH_START, descriptor, strcspn(descriptor, "\n")));
}
