#include "instrumentor/support/errors.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "instrumentor/support/strings.h"

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list values)
{
    char message[4096];
    vsnprintf(message, sizeof message, format, values);
    fflush(stdout);
    fputs("prof: ", stderr);
    print_name(stderr, message);
    fputc('\n', stderr);
}

#define SAY(format)               \
    do {                          \
        va_list values;           \
        va_start(values, format); \
        say(format, values);      \
        va_end(values);           \
    } while (0)

void warn(const char *format, ...)
{
    SAY(format);
}

void fail(const char *format, ...)
{
    SAY(format);
    exit(EXIT_TROUBLE);
}

void fail_usage(const char *format, ...)
{
    SAY(format);
    exit(EXIT_USAGE);
}
