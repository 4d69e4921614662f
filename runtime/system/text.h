/* Formatting that is safe in a signal handler, where snprintf is not. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

/* Like snprintf, for %s, %.*s, %c, and %d, %u and %x with a zero-padded width and `l` or `z`.
   Cuts what does not fit, and returns `text`. */
char *profrt_format(char *text, size_t capacity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void profrt_format_list(char *text, size_t capacity, const char *format, va_list values);

const char *profrt_error_text(int error);
