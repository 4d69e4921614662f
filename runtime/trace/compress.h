/* zstd without malloc, so that a chunk can be compressed in a signal handler. */
#pragma once

#include <stddef.h>

struct compressor;

/* NULL when memory has run out. */
struct compressor *compressor_borrow(void);
void compressor_return(struct compressor *compressor);

/* Compresses up to TRACE_CHUNK_SIZE bytes and updates `size`. The result lasts until the compressor
   is returned. */
const void *compressor_run(struct compressor *compressor, const void *bytes, size_t *size);

void compressors_forked(void);
