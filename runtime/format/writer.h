/* Builds the format's values in memory. Async-signal-safe: it grows by mremap, never malloc. */
#pragma once

#include <stdbool.h>

#include "runtime/format/format.h"

/* Starts zeroed. Once memory runs out, `failed` is set and later calls do nothing. */
struct writer {
    unsigned char *bytes;
    size_t size, capacity;
    bool failed;
};

void format_put_bytes(struct writer *out, const void *bytes, size_t size);
void format_put_number(struct writer *out, uint64_t number);
void format_put_real(struct writer *out, double real);
void format_put_text(struct writer *out, const char *text);
void format_put_file_header(struct writer *out);

/* Each `begin` returns a mark for the matching `end`, which fills in the size. */
size_t format_begin_section(struct writer *out, const char *tag);
void format_end_section(struct writer *out, size_t mark);
size_t format_begin_block(struct writer *out);
void format_end_block(struct writer *out, size_t mark, enum block_type type);

void format_writer_free(struct writer *out);
