/* The ways out of a program that skip the exit handlers: _exit and exec. */
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/part.h"
#include "runtime/core/process.h"
#include "runtime/core/storage.h"

#define INTERPOSED __attribute__((weak))

INTERPOSED void _exit(int status)
{
    profrt_finish(status);
    for (;;)
        syscall(SYS_exit_group, status);
}

INTERPOSED void _Exit(int status)
{
    _exit(status);
}

static int replace_program(const char *file, bool search, char *const words[],
                           char *const environment[])
{
    /* A shell tries each directory of its PATH in turn. */
    bool saves = profrt_has_record() && (search || !access(file, X_OK));
    if (saves) {
        profrt_save(STATE_REPLACED, 0);
        profrt_storage_hand_over(true);
    }
    int status = search ? profrt_real_execvpe(file, words, environment)
                        : (int)syscall(SYS_execve, file, words, environment);
    int error = errno;
    if (saves)
        profrt_storage_hand_over(false);
    errno = error;
    return status;
}

INTERPOSED int execve(const char *path, char *const words[], char *const environment[])
{
    return replace_program(path, false, words, environment);
}

INTERPOSED int execv(const char *path, char *const words[])
{
    return replace_program(path, false, words, environ);
}

INTERPOSED int execvpe(const char *file, char *const words[], char *const environment[])
{
    return replace_program(file, true, words, environment);
}

INTERPOSED int execvp(const char *file, char *const words[])
{
    return replace_program(file, true, words, environ);
}

static int replace_from_list(const char *file, bool search, bool has_environment, const char *first,
                             va_list rest)
{
    va_list counting;
    va_copy(counting, rest);
    size_t count = 1;
    for (const char *word = first; word; word = va_arg(counting, const char *))
        count++;
    va_end(counting);
    char **words = __builtin_alloca(count * sizeof *words);
    words[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        words[i] = va_arg(rest, char *);
    return replace_program(file, search, words, has_environment ? va_arg(rest, char **) : environ);
}

#define LIST_FORM(name, search, has_environment)                                    \
    INTERPOSED int name(const char *file, const char *first, ...)                   \
    {                                                                               \
        va_list rest;                                                               \
        va_start(rest, first);                                                      \
        int status = replace_from_list(file, search, has_environment, first, rest); \
        va_end(rest);                                                               \
        return status;                                                              \
    }

LIST_FORM(execl, false, false)
LIST_FORM(execle, false, true)
LIST_FORM(execlp, true, false)
