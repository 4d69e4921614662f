/* launch BEFORE AFTER VERDICT COMMAND...: the launcher behind `prof run`, which has put the
   settings in the environment. BEFORE and AFTER are shell commands, or empty; VERDICT is "quiet" or
   "tell". It is a program of its own so that what stays beside each rank is small. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/format/launch.h"
#include "wrappers/installation.h"
#include "wrappers/launcher/environment.h"
#include "wrappers/launcher/meeting.h"
#include "wrappers/launcher/supervise.h"

static char **command;
static struct meeting meeting;

static void prepare_command(void)
{
    setenv("PROF_RUN", meeting.run_name, 1);
    set_launch_environment(command);
}

/* Stdin and stdout are the command's alone. */
static int run_aside(const char *const *words)
{
    int status = EXIT_FAILURE << 8;
    pid_t child = fork();
    if (!child) {
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        unblock_signals();
        become((char **)words);
    }
    if (child > 0)
        waitpid(child, &status, 0);
    return shell_status(status);
}

static int run_hook(const char *hook, const char *run, const char *status)
{
    return *hook ? run_aside((const char *[]){"/bin/sh", "-c", hook, "sh", run, status, NULL}) : 0;
}

int main(int argc, char **argv)
{
    if (argc < 5)
        fail("run this through 'prof run'");
    const char *before = argv[1], *after = argv[2], *verdict = argv[3];
    command = argv + 4;
    const char *directory = anchor_setting("PROF_DIR", "prof-runs");
    if (getenv(LAUNCHED_WORDS_VARIABLE)) { /* an outer `prof run` has the run, and will report */
        set_launch_environment(command);
        become(command);
    }
    meeting = meeting_join(directory);
    char *run = format_text("%s/%s", directory, meeting.run_name);
    int status = run_hook(before, run, NULL);
    if (status)
        fail("the preset's 'before' command ended with status %d, so %s was not started", status,
             command[0]);

    status = supervise(command, prepare_command);
    char number[16];
    snprintf(number, sizeof number, "%d", shell_status(status));
    if (meeting_leave(&meeting)) {
        char *prof = installed_path("bin/prof");
        run_aside((const char *[]){prof, "run", CONCLUDE_FLAG, run, verdict, number, NULL});
        free(prof);
        int hook_status = run_hook(after, run, number);
        if (hook_status)
            fprintf(stderr, "prof: the preset's 'after' command ended with status %d\n",
                    hook_status);
    } else if (status && !strcmp(verdict, "tell") && WIFSIGNALED(status) &&
               WTERMSIG(status) != SIGTERM && WTERMSIG(status) != SIGINT) {
        /* The job's launcher is about to kill the others, so there will be no last one. */
        fprintf(stderr, "prof: rank %d crashed; see 'pprof %s'\n", meeting.rank, run);
    }
    free(run);
    end_like(status);
}
