/* The ways out of a program that skip the exit handlers: _exit, daemon and exec. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/fork.h"
#include "runtime/core/process.h"
#include "runtime/output/run_directory.h"
#include "runtime/output/storage.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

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

/* The C library's would end the parent without passing through the _exit above. */
INTERPOSED int daemon(int keep_directory, int keep_descriptors)
{
    pid_t child = fork();
    if (child > 0)
        _exit(0);
    if (child < 0 || setsid() < 0)
        return -1;
    if (profrt_this_thread)
        profrt_attend_to_process();
    if (!keep_directory)
        syscall(SYS_chdir, "/");
    if (keep_descriptors)
        return 0;
    int null = (int)syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
    if (null < 0)
        return -1;
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        dup2(null, descriptor);
    if (null > STDERR_FILENO)
        profrt_close(null);
    return 0;
}

static void execute_as_script(const char *path, char *const words[], char *const environment[])
{
    size_t count = 1;
    while (words[0] && words[count])
        count++;
    const char **all = __builtin_alloca((count + 2) * sizeof *all);
    all[0] = "/bin/sh";
    all[1] = path;
    for (size_t i = 1; i <= count; i++)
        all[i + 1] = i < count ? words[i] : NULL;
    syscall(SYS_execve, all[0], all, environment);
}

/* What execvpe does. In a static program ours has taken the place of the C library's. */
static void search_and_execute(const char *file, char *const words[], char *const environment[])
{
    const char *directories = !*file || strchr(file, '/') ? "" : getenv("PATH");
    bool was_denied = false;
    for (const char *at = directories ? directories : "/bin:/usr/bin"; at;
         at = strchr(at, ':'), at += !!at) {
        char path[PATH_MAX + 1];
        int length = (int)strcspn(at, ":");
        syscall(SYS_execve,
                profrt_format(path, sizeof path, "%.*s%s%s", length, at, length ? "/" : "", file),
                words, environment);
        if (errno == ENOEXEC)
            execute_as_script(path, words, environment);
        was_denied |= errno == EACCES;
        if (errno != EACCES && errno != ENOENT && errno != ENOTDIR && errno != ESTALE &&
            errno != ENODEV && errno != ETIMEDOUT)
            return;
    }
    if (was_denied)
        errno = EACCES;
}

/* Returns whether there was a record to hand over. */
static bool before_exec(void)
{
    if (!profrt_has_record())
        return false;
    profrt_save(STATE_REPLACED, 0);
    profrt_hand_run_over(true);
    return true;
}

static int after_failed_exec(bool handed_over)
{
    int error = errno;
    if (handed_over)
        profrt_hand_run_over(false);
    errno = error;
    return -1;
}

static int replace_program(const char *file, bool search, char *const words[],
                           char *const environment[])
{
    /* A shell tries each directory of its PATH in turn. */
    bool handed_over = profrt_has_record() && (search || !access(file, X_OK)) && before_exec();
    if (search)
        search_and_execute(file, words, environment);
    else
        syscall(SYS_execve, file, words, environment);
    return after_failed_exec(handed_over);
}

INTERPOSED int fexecve(int descriptor, char *const words[], char *const environment[])
{
    bool handed_over = before_exec();
    syscall(SYS_execveat, descriptor, "", words, environment, AT_EMPTY_PATH);
    return after_failed_exec(handed_over);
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
