#include "runtime/system/text.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct text {
    char *next, *last;
};

static void put(struct text *out, char character)
{
    if (out->next < out->last)
        *out->next++ = character;
}

static void put_digits(struct text *out, uint64_t number, unsigned base, int width)
{
    char digits[20];
    int count = 0;
    do
        digits[count++] = "0123456789abcdef"[number % base];
    while (number /= base);
    for (; width > count; width--)
        put(out, '0');
    while (count)
        put(out, digits[--count]);
}

void profrt_format_list(char *text, size_t capacity, const char *format, va_list values)
{
    struct text out = {text, text + capacity - 1};
    for (; *format; format++) {
        if (*format != '%') {
            put(&out, *format);
            continue;
        }
        int width = 0, limit = -1;
        for (format++; *format >= '0' && *format <= '9'; format++)
            width = 10 * width + *format - '0';
        if (*format == '.') {
            limit = va_arg(values, int);
            format += 2;
        }
        bool wide = *format == 'l' || *format == 'z';
        format += wide;
        if (*format == 's') {
            for (const char *from = va_arg(values, const char *); limit && *from; limit--)
                put(&out, *from++);
        } else if (*format == 'd') {
            long number = wide ? va_arg(values, long) : va_arg(values, int);
            if (number < 0)
                put(&out, '-');
            put_digits(&out, number < 0 ? -(uint64_t)number : (uint64_t)number, 10, width);
        } else if (*format == 'u' || *format == 'x') {
            uint64_t number = wide ? va_arg(values, unsigned long) : va_arg(values, unsigned);
            put_digits(&out, number, *format == 'x' ? 16 : 10, width);
        } else {
            put(&out, (char)(*format == 'c' ? va_arg(values, int) : *format));
        }
    }
    *out.next = '\0';
}

char *profrt_format(char *text, size_t capacity, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    profrt_format_list(text, capacity, format, values);
    va_end(values);
    return text;
}

const char *profrt_error_text(int error)
{
#if __GLIBC_PREREQ(2, 32)
    /* strerror may allocate, to translate. */
    const char *text = strerrordesc_np(error);
    return text ? text : "unknown error";
#else
    return strerror(error);
#endif
}
