/* launch OPTION... -- COMMAND...: the launcher behind `prof run`, which has put the settings in the
   environment. It is a program of its own so that what stays beside each rank is small. */
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "instrumentor/support/files.h"
#include "wrappers/launcher/environment.h"
#include "wrappers/launcher/meeting.h"
#include "wrappers/launcher/supervise.h"
#include "wrappers/process/child.h"

static struct meeting meeting;
static const char *hook_before, *hook_after; /* shell commands */
static char *assignment;                     /* NAME=VALUE, for the command alone */
static int is_quiet, is_nested;

/* Returns the command. */
static char **read_options(int argc, char **argv)
{
    static const struct option options[] = {{"before", required_argument, NULL, 'b'},
                                            {"after", required_argument, NULL, 'a'},
                                            {"new-run", required_argument, NULL, 'n'},
                                            {"set", required_argument, NULL, 's'},
                                            {"quiet", no_argument, &is_quiet, 1},
                                            {"nested", no_argument, &is_nested, 1},
                                            {0}};
    for (int letter; (letter = getopt_long(argc, argv, "+", options, NULL)) != -1;) {
        if (letter == 'b' || letter == 'a')
            *(letter == 'b' ? &hook_before : &hook_after) = optarg;
        else if (letter == 'n')
            meeting.run_name = optarg;
        else if (letter == 's')
            assignment = optarg;
    }
    if (!meeting.run_name || !assignment || optind == argc)
        fail_usage("run this through 'prof run'");
    return argv + optind;
}

static void finish_settings(void)
{
    putenv(assignment);
    anchor_setting("PROF_SELECT_FILE", NULL);
}

static void prepare_command(void)
{
    finish_settings();
    setenv("PROF_RUN", meeting.run_name, 1);
    preload_runtime();
}

/* Stdin and stdout are the command's alone. */
static int run_aside(const char *const *words)
{
    int status = EXIT_FAILURE << 8;
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL); /* if it is ignored, no status is kept */
    pid_t child = fork();
    if (!child) {
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        unblock_signals();
        become((char **)words);
    }
    if (child > 0)
        waitpid(child, &status, 0);
    signal(SIGCHLD, on_child);
    return shell_status(status);
}

static int run_hook(const char *hook, const char *run, const char *status)
{
    return hook ? run_aside((const char *[]){"/bin/sh", "-c", hook, "sh", run, status, NULL}) : 0;
}

int main(int argc, char **argv)
{
    char **command = read_options(argc, argv);
    const char *directory = anchor_setting("PROF_DIR", "prof-runs");
    if (is_nested) { /* an outer `prof run` has the run, and will report */
        finish_settings();
        become(command);
    }
    meeting_join(&meeting, directory);
    char *run = format_text("%s/%s", directory, meeting.run_name);
    int status = run_hook(hook_before, run, NULL);
    if (status)
        fail("the preset's 'before' command ended with status %d, so %s was not started", status,
             command[0]);

    status = supervise(command, prepare_command);
    char number[16];
    snprintf(number, sizeof number, "%d", shell_status(status));
    if (meeting_leave(&meeting)) {
        char *prof = installed_path("bin/prof");
        run_aside((const char *[]){prof, "run", "--conclude", run, is_quiet ? "quiet" : "tell",
                                   number, NULL});
        free(prof);
        int hook_status = run_hook(hook_after, run, number);
        if (hook_status)
            fprintf(stderr, "prof: the preset's 'after' command ended with status %d\n",
                    hook_status);
    } else if (status && !is_quiet && WIFSIGNALED(status) && WTERMSIG(status) != SIGTERM &&
               WTERMSIG(status) != SIGINT) {
        /* The job's launcher is about to kill the others, so there will be no last one. */
        fprintf(stderr, "prof: rank %d crashed; see 'pprof %s'\n", meeting.place.rank, run);
    }
    free(run);
    end_like(status);
}
