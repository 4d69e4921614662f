/* Reads zlib's format (RFCs 1950 and 1951). The library itself cannot be loaded from a signal's
   handler, and would slow every program's start if it were linked. Async-signal-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* False unless the stream yields exactly `room` bytes. Its checksum is not looked at. */
bool inflate_whole(const void *stream, size_t size, void *output, size_t room);
