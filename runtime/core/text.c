#include "runtime/core/text.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/lock.h"
#include "runtime/core/metadata.h"
#include "runtime/core/process.h"
#include "runtime/core/system.h"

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

static void format_list(char *text, size_t capacity, const char *format, va_list values)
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
    format_list(text, capacity, format, values);
    va_end(values);
    return text;
}

static bool has_no_stderr;

void profrt_check_stderr(void)
{
    has_no_stderr = syscall(SYS_fcntl, STDERR_FILENO, F_GETFD) < 0;
}

static void warn(bool print, const char *format, va_list values)
{
    char line[1024] = "prof: ";
    char *message = line + strlen(line);
    profrt_begin_work();
    format_list(message, sizeof line - (size_t)(message - line), format, values);
    for (char *at = message; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = '?';
    profrt_metadata_add_warning(message);
    size_t length = strlen(line);
    line[length] = '\n';
    if (print && !has_no_stderr)
        profrt_write_all(STDERR_FILENO, line, length + 1);
    profrt_end_work();
}

void profrt_warn(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    warn(true, format, values);
    va_end(values);
}

void profrt_warn_once_per_job(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    warn(profrt_process.rank <= 0, format, values);
    va_end(values);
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
