/* Reads the format's values. Reading past the end yields zeros and sets `failed`, so a decoder
   checks once, when it is done. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct cursor {
    const unsigned char *next, *end;
    bool failed;
};

static inline struct cursor cursor_over(const void *bytes, size_t size)
{
    return (struct cursor){bytes, (const unsigned char *)bytes + size, false};
}

static inline size_t cursor_left(const struct cursor *in)
{
    return (size_t)(in->end - in->next);
}

static inline void cursor_fail(struct cursor *in)
{
    in->next = in->end;
    in->failed = true;
}

static inline uint64_t cursor_number(struct cursor *in)
{
    uint64_t number = 0;
    for (int shift = 0; shift < 64 && in->next < in->end; shift += 7) {
        unsigned char byte = *in->next++;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
    cursor_fail(in);
    return 0;
}

/* A number that must be less than `limit`. */
static inline uint64_t cursor_index(struct cursor *in, uint64_t limit)
{
    uint64_t index = cursor_number(in);
    if (index < limit)
        return index;
    cursor_fail(in);
    return 0;
}

/* The length of a list whose items take at least a byte each, so it is safe to allocate for. */
static inline size_t cursor_count(struct cursor *in)
{
    return cursor_index(in, cursor_left(in));
}

static inline void cursor_bytes(struct cursor *in, void *bytes, size_t size)
{
    if (cursor_left(in) >= size) {
        memcpy(bytes, in->next, size);
        in->next += size;
    } else {
        memset(bytes, 0, size);
        cursor_fail(in);
    }
}

static inline double cursor_real(struct cursor *in)
{
    double real;
    cursor_bytes(in, &real, sizeof real);
    return real;
}

/* The text lives as long as the bytes under the cursor. */
static inline const char *cursor_text(struct cursor *in)
{
    const char *text = (const char *)in->next;
    const unsigned char *terminator = cursor_left(in) ? memchr(text, 0, cursor_left(in)) : NULL;
    if (!terminator) {
        cursor_fail(in);
        return "";
    }
    in->next = terminator + 1;
    return text;
}

/* Steps over the next section, giving its tag and its content. False at the end. */
static inline bool cursor_section(struct cursor *in, const char **tag, struct cursor *content)
{
    if (!cursor_left(in))
        return false;
    uint32_t size;
    *tag = cursor_text(in);
    cursor_bytes(in, &size, sizeof size);
    if (size > cursor_left(in))
        cursor_fail(in);
    if (in->failed)
        return false;
    *content = cursor_over(in->next, size);
    in->next += size;
    return true;
}
