/* A signal that was sent to the launcher alone must be passed on. One that was sent to the whole
   process group, by a terminal, a batch system or mpiexec, has reached the command already and must
   not reach it twice. The two look alike, so a witness in the same group tells them apart. */
#include "wrappers/launcher/supervise.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "wrappers/process/child.h"

enum {
    /* Nanoseconds. A batch system signals a job's processes one after another. */
    WITNESS_PATIENCE = 30000000,
    CANNOT_EXECUTE = 126,
    NOT_FOUND = 127,
};

static sigset_t first_mask;
static bool has_blocked;

_Noreturn void become(char **command)
{
    execvp(command[0], command);
    int error = errno;
    bool is_here = error == ENOENT && !strchr(command[0], '/') && !access(command[0], X_OK);
    fprintf(stderr, "prof: cannot run %s: %s%s%s\n", command[0], strerror(error),
            is_here ? "; it is not in PATH, so write ./" : "", is_here ? command[0] : "");
    _exit(error == ENOENT ? NOT_FOUND : CANNOT_EXECUTE);
}

void unblock_signals(void)
{
    if (has_blocked)
        sigprocmask(SIG_SETMASK, &first_mask, NULL);
}

/* The child dies if the launcher is killed, as the command would have. */
static pid_t fork_dependent(void)
{
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        fail("cannot start a process: %s", strerror(errno));
    if (!child && (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent))
        _exit(EXIT_FAILURE);
    return child;
}

static _Noreturn void bear_witness(int line)
{
    prctl(PR_SET_NAME, "witness");
    for (int signal; read(line, &signal, sizeof signal) == sizeof signal;) {
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, signal);
        bool has_it = sigtimedwait(&one, NULL, &(struct timespec){0, WITNESS_PATIENCE}) == signal;
        send(line, &has_it, sizeof has_it, MSG_NOSIGNAL);
    }
    _exit(0);
}

static bool reached_group(int line, int signal)
{
    bool has_it = false;
    return send(line, &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
           read(line, &has_it, sizeof has_it) > 0 && has_it;
}

static int pass_signals_until_exit(pid_t child, int line, const sigset_t *watched)
{
    for (int status;;) {
        int signal = sigwaitinfo(watched, NULL);
        if (signal == SIGCHLD && waitpid(child, &status, WNOHANG) == child)
            return status;
        if (signal > 0 && signal != SIGCHLD &&
            (!reached_group(line, signal) || getpgid(child) != getpgrp()))
            kill(child, signal);
    }
}

int supervise(char **command, void (*prepare)(void))
{
    /* The signals of job control act on the launcher itself, so that a shell sees it stop. */
    static const int unwatched[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    sigset_t watched;
    sigfillset(&watched);
    for (size_t i = 0; i < COUNT_OF(unwatched); i++)
        sigdelset(&watched, unwatched[i]);
    has_blocked = !sigprocmask(SIG_BLOCK, &watched, &first_mask);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);

    int line[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line))
        fail("cannot make a socket pair: %s", strerror(errno));
    pid_t witness = fork_dependent();
    if (!witness)
        bear_witness(line[1]);
    close(line[1]);
    pid_t child = fork_dependent();
    if (!child) {
        prepare();
        signal(SIGCHLD, on_child);
        unblock_signals();
        become(command);
    }
    int status = pass_signals_until_exit(child, line[0], &watched);
    kill(witness, SIGKILL);
    waitpid(witness, NULL, 0);
    close(line[0]);
    return status;
}

_Noreturn void end_like(int status)
{
    if (WIFSIGNALED(status)) {
        /* The command has left the core file that matters. */
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        prctl(PR_SET_DUMPABLE, 0);
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, WTERMSIG(status));
        signal(WTERMSIG(status), SIG_DFL);
        sigprocmask(SIG_UNBLOCK, &one, NULL);
        raise(WTERMSIG(status));
    }
    exit(shell_status(status));
}
