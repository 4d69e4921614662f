/* Messages for the user. Async-signal-safe. */
#pragma once

/* At the start. If stderr is closed, its number will go to some file of the program's. */
void profrt_check_stderr(void);

/* Writes "prof: MESSAGE" as one line on stderr, and keeps it for the report. */
void profrt_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same for what every process of a job would say: only the first rank prints it. */
void profrt_warn_once_per_job(const char *format, ...) __attribute__((format(printf, 1, 2)));
