/* Probes run in a signal handler that keeps interrupting other probes. With an argument, the
   handler jumps out and never returns. */
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

static sigjmp_buf back;
static volatile int signals, jumps, sink;

__attribute__((noinline)) static void in_handler(void)
{
    signals++;
}

static void handler(int number)
{
    (void)number;
    in_handler();
    if (jumps)
        siglongjmp(back, 1);
}

__attribute__((noinline)) static void work(void)
{
    sink++;
}

__attribute__((noinline)) static void afterwards(void)
{
    sink++;
}

int main(int argc, char **argv)
{
    (void)argv;
    jumps = argc > 1;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler}, NULL);
    if (!sigsetjmp(back, 1))
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    while (signals < 200)
        work();
    signal(SIGALRM, SIG_IGN);
    afterwards();
    return 0;
}
