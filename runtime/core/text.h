/* Formatting and messages that are safe in a signal handler, where snprintf is not. */
#pragma once

#include <stddef.h>

/* Like snprintf, for %s, %.*s, %c, and %d, %u and %x with a zero-padded width and `l` or `z`.
   Cuts what does not fit, and returns `text`. */
char *profrt_format(char *text, size_t capacity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* At the start. If stderr is closed, its number will go to some file of the program's. */
void profrt_check_stderr(void);

/* Writes "prof: MESSAGE" as one line on stderr, and keeps it for the report. */
void profrt_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same for what every process of a job would say: only the first rank prints it. */
void profrt_warn_once_per_job(const char *format, ...) __attribute__((format(printf, 1, 2)));

const char *profrt_error_text(int error);
