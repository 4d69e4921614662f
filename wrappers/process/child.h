/* Runs the compiler and the instrumentors. */
#pragma once

#include <sys/wait.h>

#include "wrappers/command/words.h"

/* Descriptors for a child; 0 leaves it the driver's own. */
struct streams {
    int in, out, errors;
};

extern bool show_commands;

/* Exits with status 127, as a shell does, if the program cannot be started. */
pid_t child_start(const word_list *words, struct streams streams);

/* The number that a shell would show for a status from waitpid. */
static inline int shell_status(int status)
{
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/* These return that number. */
int child_wait(pid_t child);
int child_run(const word_list *words, struct streams streams);

/* All that it writes to stdout and stderr. `status` may be NULL. */
char *child_output(const word_list *words, int *status);

/* Ends as the program does, by becoming it if possible. */
_Noreturn void child_become(const word_list *words);

/* From now on, a signal that ends the driver first ends its children and removes its scratch files.
 */
void clean_up_on_signals(void);

/* A descriptor that gathers what children write, and the text gathered so far. */
int capture_new(void);
char *capture_text(int capture);
bool capture_is_empty(int capture);
