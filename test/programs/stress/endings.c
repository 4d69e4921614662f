/* endings MODE: calls `work` three times, and then ends in the way that MODE names. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <fenv.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

static volatile int sink, zero;
static int *volatile nowhere;
static sigjmp_buf recovery;
static const char *self;

static void work(void)
{
    for (int i = 0; i < 1000; i++)
        sink += i;
}

static void say(const char *text)
{
    sink = (int)write(STDOUT_FILENO, text, strlen(text));
}

static void segfault(void)
{
    *nowhere = 42; /* the bad store */
}

static void divide(void)
{
    sink = sink / zero;
    raise(SIGFPE);
}
static void bus(void)
{
    sink = *(char *)mmap(NULL, 4096, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
}
static void term(void)
{
    kill(getpid(), SIGTERM);
}
static void interrupt(void)
{
    raise(SIGINT);
}
static void cpu_limit(void)
{
    raise(SIGXCPU);
}
static void exit_now(void)
{
    _exit(7);
}
static void exit_quickly(void)
{
    at_quick_exit(work);
    quick_exit(8);
}

static void overflow(void)
{
    volatile char room[256];
    room[0] = 1;
    if (room[0])
        overflow();
    sink = room[0];
}

static void broken_pipe(void)
{
    int ends[2];
    if (!pipe(ends) && !close(ends[0]))
        sink = (int)write(ends[1], "x", 1);
}

static void suspended(void)
{
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    term();
    sigsuspend(&none);
    say("outlived the signal\n");
}

static void handle(int number)
{
    (void)number;
    work();
    say("handled\n");
}
static void handle_quietly(int number)
{
    sink = number;
}
static void handle_and_raise(int number)
{
    handle(number);
    signal(number, SIG_DFL);
    raise(number);
}
static void handle_and_exit(int number)
{
    handle(number);
    _exit(9);
}
static void handle_and_recover(int number)
{
    siglongjmp(recovery, number);
}

static void own_handler(void)
{
    signal(SIGTERM, handle);
    term();
}
static void ignored(void)
{
    signal(SIGTERM, SIG_IGN);
    term();
}
static void raised_again(void)
{
    signal(SIGSEGV, handle_and_raise);
    segfault();
}
static void exit_in_handler(void)
{
    signal(SIGTERM, handle_and_exit);
    term();
}
static void handled_abort(void)
{
    signal(SIGABRT, handle);
    abort();
}
static void handled_overflow(void)
{
    signal(SIGSEGV, handle_and_exit);
    overflow();
}

static void once_only(void)
{
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_RESETHAND}, NULL);
    term();
    term();
}

static void recovered(void)
{
    signal(SIGSEGV, handle_and_recover);
    if (!sigsetjmp(recovery, 1))
        segfault();
    work();
}

static void sees_defaults(void)
{
    struct sigaction action;
    sigaction(SIGINT, NULL, &action);
    printf("%d %d", action.sa_handler == SIG_DFL, signal(SIGSEGV, handle) == SIG_DFL);
    printf(" %d %d\n", signal(SIGSEGV, SIG_DFL) == handle, open("/dev/null", O_RDONLY));
}

static void *in_thread(void *routine)
{
    ((void (*)(void))routine)();
    return NULL;
}

static pthread_t start(void (*routine)(void))
{
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, (void *)routine);
    return thread;
}

static void work_and_wait(void)
{
    work();
    zero = 1;
    pause();
}
static void thread_overflow(void)
{
    pthread_join(start(overflow), NULL);
}
static void left_running(void)
{
    start(work_and_wait);
    while (!zero)
        usleep(1000);
}
static void cancelled(void)
{
    pthread_t thread = start(work_and_wait);
    pthread_cancel(thread);
    pthread_join(thread, NULL);
}
static void main_leaves(void)
{
    start(work);
    pthread_exit(NULL);
}

static void replaced(void)
{
    execle(self, self, "return", NULL, environ);
}
static void replaced_by_other(void)
{
    execlp("sh", "sh", "-c", "env | grep -c PROF; exit 5", NULL);
}
static void failed_exec(void)
{
    execl("/nonexistent", "x", NULL);
    execlp("nonexistent", "x", NULL);
    work();
}

static void vforked(void)
{
    if (!vfork())
        _exit(0);
    wait(NULL);
    work();
}

static void daemonised(void)
{
    if (fork()) {
        wait(NULL);
        return;
    }
    if (setsid() > 0 && !chdir("/"))
        closefrom(0);
    work();
}

static void child_crashes(void)
{
    int status;
    if (!fork()) {
        work();
        segfault();
    }
    wait(&status);
    printf("%d\n", WTERMSIG(status));
}

static ucontext_t scheduler, fibre;

static void fibre_body(void)
{
    for (int i = 0; i < 3; i++) {
        work();
        swapcontext(&fibre, &scheduler);
    }
}

static void switched(void)
{
    static char stack[256 * 1024];
    getcontext(&fibre);
    fibre.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&fibre, fibre_body, 0);
    for (int i = 0; i < 3; i++) {
        swapcontext(&scheduler, &fibre);
        say("back\n");
    }
}

static void trapping(void)
{
    execlp("nonexistent", "x", NULL);
    printf("%d\n", fetestexcept(FE_ALL_EXCEPT));
    feenableexcept(FE_ALL_EXCEPT);
    work();
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static void interrupted(void)
{
    int ends[2];
    char byte;
    siginterrupt(SIGALRM, 1);
    signal(SIGALRM, handle_quietly);
    ualarm(10000, 10000);
    printf("%d\n", pipe(ends) ? 0 : (int)read(ends[0], &byte, 1));
    ualarm(0, 0);
}

static void detached(void)
{
    /* The daemon keeps the pipe open, so that its end can be waited for. */
    int ends[2];
    char byte;
    if (pipe(ends))
        return;
    if (fork()) {
        close(ends[1]);
        sink = (int)read(ends[0], &byte, 1);
        return;
    }
    work();
    if (!daemon(0, 0))
        work();
    say("unheard\n");
}

static void no_descriptors(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32});
    while (open("/dev/null", O_RDONLY) >= 0)
        continue;
    printf("still to be flushed\n");
}

static void no_memory(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur == RLIM_INFINITY)
        return;
    for (size_t size = limit.rlim_cur; size >= 4096;)
        if (mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
            size /= 2;
    segfault();
}

static void small_signal_stack(void)
{
    /* Enough for a handler of the program's own, above pages that cannot be touched. */
#ifdef __x86_64__
    size_t size = 6144, guard = 65536;
#else
    size_t size = 65536, guard = 65536;
#endif
    char *memory = mmap(NULL, guard + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory + guard, size, PROT_READ | PROT_WRITE);
    sigaltstack(&(stack_t){.ss_sp = memory + guard, .ss_size = size}, NULL);
    term();
}

static void timed_out(void)
{
    signal(SIGALRM, handle_and_recover);
    for (volatile int i = 0; i < 20; i++)
        if (!sigsetjmp(recovery, 1))
            for (ualarm(500, 0);;)
                handle_quietly(0);
    while (clock() < CLOCKS_PER_SEC / 5)
        continue;
}

static void reopened(void)
{
    closefrom(3);
    int file = open(self, O_RDONLY);
    work();
    printf("%ld\n", (long)lseek(file, 0, SEEK_CUR));
}

static void displaced(void)
{
    sink = open("results", O_WRONLY | O_CREAT, 0600);
    rmdir("prof-runs");
    sink = open("prof-runs", O_WRONLY | O_CREAT, 0600);
}

static void replaced_from_file(void)
{
    fexecve(open(self, O_RDONLY), (char *[]){(char *)self, "return", NULL}, environ);
}

static void blocked(void)
{
    say("ready\n");
    pause();
}
static void busy(void)
{
    for (;;)
        work();
}

static void full_disk(void)
{
    usleep(400000);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){64, 64});
    work();
    usleep(200000);
}

#define MODE(name)  \
    {               \
#name, name \
    }

static const struct {
    const char *name;
    void (*end)(void);
} modes[] = {
    MODE(segfault),
    MODE(divide),
    MODE(bus),
    MODE(abort),
    MODE(term),
    MODE(interrupt),
    MODE(cpu_limit),
    MODE(exit_now),
    MODE(exit_quickly),
    MODE(overflow),
    MODE(broken_pipe),
    MODE(suspended),
    MODE(own_handler),
    MODE(ignored),
    MODE(raised_again),
    MODE(exit_in_handler),
    MODE(handled_abort),
    MODE(handled_overflow),
    MODE(once_only),
    MODE(recovered),
    MODE(sees_defaults),
    MODE(thread_overflow),
    MODE(left_running),
    MODE(cancelled),
    MODE(main_leaves),
    MODE(replaced),
    MODE(replaced_by_other),
    MODE(failed_exec),
    MODE(vforked),
    MODE(daemonised),
    MODE(child_crashes),
    MODE(switched),
    MODE(trapping),
    MODE(interrupted),
    MODE(detached),
    MODE(no_descriptors),
    MODE(no_memory),
    MODE(small_signal_stack),
    MODE(timed_out),
    MODE(reopened),
    MODE(displaced),
    MODE(replaced_from_file),
    MODE(blocked),
    MODE(busy),
    MODE(full_disk),
};

int main(int argc, char **argv)
{
    self = argv[0];
    for (int i = 0; i < 3; i++)
        work();
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (!strcmp(modes[i].name, argv[argc - 1]))
            modes[i].end();
    return 0;
}
