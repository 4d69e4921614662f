#include "wrappers/process/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "wrappers/process/scratch.h"

enum {
    MOST_PROGRAM_WORDS = 16
};

bool show_commands;

static volatile pid_t running[64];

static void show(const word_list *words)
{
    if (show_commands)
        fprintf(stderr, "prof: %s\n", words_quoted(words));
}

static _Noreturn void fail_to_start(const char *program, int error)
{
    fprintf(stderr, "prof: cannot run %s: %s\n", program, strerror(error));
    exit(127);
}

/* For a command that expanding its response files has made too long. The first words may be
   programs, as in `ccache gcc`, or already inputs. */
static word_list through_response_file(const word_list *words)
{
    size_t kept = 1;
    while (kept < words->count && kept < MOST_PROGRAM_WORDS && words->items[kept][0] != '-')
        kept++;
    word_list shorter = {0}, rest = {(const char **)words->items + kept, words->count - kept, 0};
    const char *path = scratch_path("arguments");
    int file = scratch_create(path);
    dprintf(file, "%s\n", words_quoted(&rest));
    close(file);
    words_add_array(&shorter, words->items, kept);
    words_add(&shorter, format_text("@%s", path));
    return shorter;
}

pid_t child_start(const word_list *words, struct streams streams)
{
    show(words);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const int descriptors[] = {streams.in, streams.out, streams.errors};
    for (int target = 0; target < 3; target++)
        if (descriptors[target])
            posix_spawn_file_actions_adddup2(&actions, descriptors[target], target);
    pid_t child;
    int error =
        posix_spawnp(&child, words->items[0], &actions, NULL, (char **)words->items, environ);
    if (error == E2BIG)
        error = posix_spawnp(&child, words->items[0], &actions, NULL,
                             (char **)through_response_file(words).items, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        fail_to_start(words->items[0], error);
    size_t slot = 0;
    while (running[slot] && slot + 1 < COUNT_OF(running))
        slot++;
    return running[slot] = child;
}

int child_wait(pid_t child)
{
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            fail("cannot wait for the compiler: %s", strerror(errno));
    for (size_t slot = 0; slot < COUNT_OF(running); slot++)
        if (running[slot] == child)
            running[slot] = 0;
    return shell_status(status);
}

int child_run(const word_list *words, struct streams streams)
{
    return child_wait(child_start(words, streams));
}

char *child_output(const word_list *words, int *status)
{
    int capture = capture_new();
    int ending = child_run(words, (struct streams){.out = capture, .errors = capture});
    char *text = capture_text(capture);
    close(capture);
    if (status)
        *status = ending;
    return text;
}

void child_become(const word_list *words)
{
    /* Scratch files may be named in the words, and someone must stay to remove them. */
    if (!scratch_is_used()) {
        show(words);
        execvp(words->items[0], (char **)words->items);
        if (errno != E2BIG)
            fail_to_start(words->items[0], errno);
    }
    exit(child_run(words, (struct streams){0}));
}

/* Removing allocates, which is safe here only because the driver has one thread, and so no lock. */
static void stop(int number)
{
    for (size_t slot = 0; slot < COUNT_OF(running); slot++)
        if (running[slot] && !kill(running[slot], number))
            waitpid(running[slot], NULL, 0);
    scratch_remove();
    raise(number);
}

void clean_up_on_signals(void)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};
    signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction action;
        if (!sigaction(signals[i], NULL, &action) && action.sa_handler != SIG_IGN)
            sigaction(signals[i], &(struct sigaction){.sa_handler = stop, .sa_flags = SA_RESETHAND},
                      NULL);
    }
}

int capture_new(void)
{
    int capture = memfd_create("prof messages", MFD_CLOEXEC);
    if (capture < 0 || fcntl(capture, F_SETFL, O_APPEND))
        fail("cannot gather the compiler's messages: %s", strerror(errno));
    return capture;
}

bool capture_is_empty(int capture)
{
    return lseek(capture, 0, SEEK_END) == 0;
}

char *capture_text(int capture)
{
    size_t size = (size_t)lseek(capture, 0, SEEK_END);
    char *text = must(calloc(size + 1, 1));
    if (pread(capture, text, size, 0) < 0)
        fail("cannot read the compiler's messages: %s", strerror(errno));
    return text;
}
