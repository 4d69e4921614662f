/* Every message is one line on stderr that starts with "prof: ". */
#pragma once

enum {
    EXIT_TROUBLE = 1, /* the work could not be done, or a gate failed */
    EXIT_USAGE = 2
};

void warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void fail_usage(const char *format, ...) __attribute__((format(printf, 1, 2)));
