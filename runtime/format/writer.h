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

void format_put_bytes(struct writer *out, const void *bytes, size_t size)
    LINKED_AS(format_put_bytes);
void format_put_number(struct writer *out, uint64_t number) LINKED_AS(format_put_number);
void format_put_numbers(struct writer *out, const uint64_t *numbers, size_t count)
    LINKED_AS(format_put_numbers);
void format_put_real(struct writer *out, double real) LINKED_AS(format_put_real);
void format_put_text(struct writer *out, const char *text) LINKED_AS(format_put_text);
void format_put_file_header(struct writer *out) LINKED_AS(format_put_file_header);

#define FORMAT_PUT_NUMBERS(out, ...)                   \
    format_put_numbers(out, (uint64_t[]){__VA_ARGS__}, \
                       sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

/* Each `begin` returns a mark for the matching `end`, which fills in the size. */
size_t format_begin_section(struct writer *out, const char *tag) LINKED_AS(format_begin_section);
void format_end_section(struct writer *out, size_t mark) LINKED_AS(format_end_section);
size_t format_begin_block(struct writer *out) LINKED_AS(format_begin_block);
void format_end_block(struct writer *out, size_t mark, enum block_type type)
    LINKED_AS(format_end_block);

void format_writer_free(struct writer *out) LINKED_AS(format_writer_free);
