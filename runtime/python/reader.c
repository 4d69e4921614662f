#include "runtime/python/reader.h"

enum {
    STRING_IS_COMPACT = 0x20,
    STRING_IS_ASCII = 0x40,
};

uintptr_t reader_word(struct memory *memory, uintptr_t address)
{
    const void *view = reader_view(memory, address, &(uintptr_t){0}, sizeof(uintptr_t));
    return view ? word_in(view, 0) : 0;
}

struct string reader_string(struct memory *memory, uintptr_t object, char buffer[LONGEST_STRING])
{
    const struct string empty = {"", 0, 1};
    const void *head = reader_view(memory, object, buffer, STRING_STATE + 1);
    if (!head || word_in(head, OBJECT_TYPE) != (uintptr_t)python.string_type)
        return empty;
    unsigned state = byte_in(head, STRING_STATE), width = state >> 2 & 7;
    size_t length = word_in(head, OBJECT_LENGTH);
    if (!(state & STRING_IS_COMPACT) || (width != 1 && width != 2 && width != 4))
        return empty;
    size_t size = length < LONGEST_STRING / width ? length * width : LONGEST_STRING;
    object += state & STRING_IS_ASCII ? python.layout.string.ascii : python.layout.string.other;
    const char *bytes = reader_view(memory, object, buffer, size);
    return bytes ? (struct string){bytes, size, width} : empty;
}

char *string_as_utf8(struct string string, char *text)
{
    for (size_t at = 0; at < string.size; at += string.width) {
        uint32_t point = 0;
        memcpy(&point, string.bytes + at, string.width);
        /* Python keeps a path's undecodable bytes as these surrogates. */
        if (point < 0x80 || (point >= 0xDC80 && point <= 0xDCFF)) {
            *text++ = (char)point;
            continue;
        }
        unsigned more = 1U + (point >= 0x800) + (point >= 0x10000);
        *text++ = (char)(0xFF80U >> more | point >> 6 * more);
        while (more--)
            *text++ = (char)(0x80 | (point >> 6 * more & 0x3F));
    }
    *text = '\0';
    return text;
}

uintptr_t reader_frame(struct memory *memory, uintptr_t thread)
{
    if (frame_is_in_c_frame())
        thread = reader_word(memory, thread + python.layout.thread.c_frame);
    return reader_word(memory, thread + python.layout.thread.frame);
}
