#include "runtime/format/writer.h"

#include <string.h>

#include "runtime/format/pages.h"

enum {
    FIRST_CAPACITY = 64 * 1024,
    LONGEST_NUMBER = 10
};

static bool grow(struct writer *out, size_t more)
{
    size_t capacity = out->capacity ? out->capacity : FIRST_CAPACITY;
    while (capacity - out->size < more)
        capacity *= 2;
    void *bytes = pages_resize(out->bytes, out->capacity, capacity);
    if (bytes) {
        out->bytes = bytes;
        out->capacity = capacity;
    } else {
        out->failed = true;
    }
    return !out->failed;
}

static inline bool reserve(struct writer *out, size_t more)
{
    return !out->failed && (out->capacity - out->size >= more || grow(out, more));
}

void format_put_bytes(struct writer *out, const void *bytes, size_t size)
{
    if (size && reserve(out, size)) {
        memcpy(out->bytes + out->size, bytes, size);
        out->size += size;
    }
}

void format_put_number(struct writer *out, uint64_t number)
{
    if (!reserve(out, LONGEST_NUMBER))
        return;
    for (; number >= 0x80; number >>= 7)
        out->bytes[out->size++] = (unsigned char)(number | 0x80);
    out->bytes[out->size++] = (unsigned char)number;
}

void format_put_numbers(struct writer *out, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        format_put_number(out, numbers[i]);
}

void format_put_real(struct writer *out, double real)
{
    format_put_bytes(out, &real, sizeof real);
}

void format_put_text(struct writer *out, const char *text)
{
    format_put_bytes(out, text, strlen(text) + 1);
}

void format_put_file_header(struct writer *out)
{
    struct file_header header = format_file_header();
    format_put_bytes(out, &header, sizeof header);
}

size_t format_begin_section(struct writer *out, const char *tag)
{
    uint32_t size = 0;
    format_put_text(out, tag);
    format_put_bytes(out, &size, sizeof size);
    return out->size;
}

void format_end_section(struct writer *out, size_t mark)
{
    uint32_t size = (uint32_t)(out->size - mark);
    out->failed |= size != out->size - mark;
    if (!out->failed)
        memcpy(out->bytes + mark - sizeof size, &size, sizeof size);
}

size_t format_begin_block(struct writer *out)
{
    struct block_header header = {0};
    format_put_bytes(out, &header, sizeof header);
    return out->size;
}

void format_end_block(struct writer *out, size_t mark, enum block_type type)
{
    if (out->failed)
        return;
    struct block_header header = format_block_header(type, out->bytes + mark, out->size - mark);
    memcpy(out->bytes + mark - sizeof header, &header, sizeof header);
}

void format_writer_free(struct writer *out)
{
    pages_free(out->bytes, out->capacity);
    *out = (struct writer){0};
}
