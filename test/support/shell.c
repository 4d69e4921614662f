#include "test/support/shell.h"

#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char *sandbox;

static char *allocated(char *text)
{
    if (!text)
        err(1, "out of memory");
    return text;
}

#define FORMATTED(format)                                   \
    ({                                                      \
        char *formatted;                                    \
        va_list values;                                     \
        va_start(values, format);                           \
        int length = vasprintf(&formatted, format, values); \
        va_end(values);                                     \
        allocated(length < 0 ? NULL : formatted);           \
    })

char *text_of(const char *format, ...)
{
    return FORMATTED(format);
}

static char *drain(int file)
{
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    char *text = allocated(calloc(size + 1, 1));
    if (pread(file, text, size, 0) < 0)
        err(1, "cannot read a command's output");
    close(file);
    return text;
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

struct outcome shell(const char *format, ...)
{
    struct outcome outcome = {.command = FORMATTED(format)};
    int output = memfd_create("output", MFD_CLOEXEC), errors = memfd_create("errors", MFD_CLOEXEC);
    fcntl(output, F_SETFL, O_APPEND);
    fcntl(errors, F_SETFL, O_APPEND);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    const char *words[] = {"sh", "-c", outcome.command, NULL};
    double start = seconds_now();
    pid_t child;
    int status;
    struct rusage usage;
    if (posix_spawn(&child, "/bin/sh", &actions, NULL, (char **)words, environ) ||
        wait4(child, &status, 0, &usage) < 0)
        err(1, "cannot run %s", outcome.command);
    outcome.wall = seconds_now() - start;
    posix_spawn_file_actions_destroy(&actions);
    outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    outcome.cpu = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                  (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    outcome.peak_memory = (double)usage.ru_maxrss * 1024;
    outcome.output = drain(output);
    outcome.errors = drain(errors);
    return outcome;
}

bool have_command(const char *name)
{
    return *name && !shell("command -v %s", name).status;
}

void save_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    if (!file || fputs(text, file) < 0 || fclose(file))
        err(1, "cannot write %s", path);
}

uint64_t next_random(uint64_t *state, uint64_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 16 ^ *state >> 40) % limit;
}

void prepare_sandbox(void)
{
    for (char **entry = environ; *entry;) {
        if (!strncmp(*entry, "PROF_", 5) || !strncmp(*entry, "MAKE", 4) ||
            !strncmp(*entry, "MFLAGS=", 7) || !strncmp(*entry, "CFLAGS=", 7))
            unsetenv(text_of("%.*s", (int)strcspn(*entry, "="), *entry));
        else
            entry++;
    }
    setenv("PATH", text_of(BUILD_DIR "/bin:%s", getenv("PATH")), 1);
    setenv("LC_ALL", "C", 1);
    /* hwloc would load each OpenCL into every MPI program, and PoCL swallows a raised SIGSEGV. */
    setenv("HWLOC_COMPONENTS", "-opencl", 1);
    const char *temporary = getenv("TMPDIR");
    if (!(sandbox = mkdtemp(text_of("%s/prof-test-XXXXXX", temporary ? temporary : "/tmp"))))
        err(1, "cannot make a temporary directory");
}

void enter_new_directory(void)
{
    const char *directory = mkdtemp(text_of("%s/XXXXXX", sandbox));
    if (!directory || chdir(directory))
        err(1, "cannot make a directory in %s", sandbox);
}

void remove_sandbox(void)
{
    if (getenv("KEEP"))
        printf("kept %s\n", sandbox);
    else
        shell("chmod -R u+rwx '%s'; rm -rf '%s'", sandbox, sandbox);
}
