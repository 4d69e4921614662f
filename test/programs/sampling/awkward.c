/* Programs that samplers are known to break, one for each argument. Each prints "ok" or fails. */
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ROUTINE __attribute__((noinline))
#define FOR_CPU_SECONDS(seconds) for (double end = cpu_seconds() + (seconds); cpu_seconds() < end;)
#define SPIN(seconds)                \
    FOR_CPU_SECONDS(seconds)         \
    for (int i = 0; i < 100000; i++) \
    sink += i

static __thread volatile double sink;
static volatile sig_atomic_t caught[NSIG];

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void count_signal(int signal)
{
    caught[signal]++;
}

static void in_threads(void *(*body)(void *), int count)
{
    pthread_t threads[4];
    for (int i = 0; i < count; i++)
        assert(!pthread_create(&threads[i], NULL, body, NULL));
    for (int i = 0; i < count; i++)
        assert(!pthread_join(threads[i], NULL));
}

ROUTINE static void *sleeps(void *unused)
{
    FOR_CPU_SECONDS(0.1)
    {
        for (int i = 0; i < 5000; i++)
            sink += i;
        assert(!nanosleep(&(struct timespec){0, 1000}, NULL));
        assert(!ppoll(NULL, 0, &(struct timespec){0, 1000}, NULL));
    }
    return unused;
}

static int visit(struct dl_phdr_info *module, size_t size, void *data)
{
    return !module && size && data;
}

ROUTINE static void *takes_locks(void *unused)
{
    FOR_CPU_SECONDS(0.1)
    {
        void *library = dlopen("libm.so.6", RTLD_NOW);
        for (int i = 0; i < 200; i++) {
            void *volatile block = malloc(2000 + 100 * (size_t)i);
            free(block);
            dl_iterate_phdr(visit, NULL);
        }
        assert(library && !dlclose(library));
    }
    return unused;
}

ROUTINE static void *blocks_signals(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    SPIN(0.2);
    assert(sigtimedwait(&all, NULL, &(struct timespec){0}) < 0);
    return unused;
}

ROUTINE static void uses_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, count_signal);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 20000}, {0, 20000}}, NULL);
    SPIN(0.2);
    for (int number = 1; number < NSIG; number++)
        assert(number == SIGPROF ? caught[number] && caught[number] < 25 : !caught[number]);
}

ROUTINE static void closes_files(void)
{
    SPIN(0.05);
    closefrom(3);
    SPIN(0.15);
    assert(open("/dev/null", O_RDONLY) == 3);
}

static void *waits_for_ever(void *unused)
{
    pause();
    return unused;
}

ROUTINE static void cancels(void)
{
    for (int round = 0; round < 2; round++) {
        pthread_t thread;
        void *result;
        assert(!pthread_create(&thread, NULL, waits_for_ever, NULL));
        usleep(20000);
        assert(!pthread_cancel(thread) && !pthread_join(thread, &result));
        assert(result == PTHREAD_CANCELED);
        SPIN(0.15);
    }
}

ROUTINE static void forks(void)
{
    for (int round = 0; round < 20; round++) {
        int status;
        if (!fork()) {
            SPIN(round ? 0.003 : 0.2);
            execl("/bin/true", "true", NULL);
        }
        assert(wait(&status) > 0 && !status);
    }
}

ROUTINE static void in_handler(int signal)
{
    SPIN(0.2);
    caught[signal]++;
}

ROUTINE static void handles_signal(void)
{
    signal(SIGUSR1, in_handler);
    raise(SIGUSR1);
    assert(caught[SIGUSR1]);
}

/* Nearly every stack is different. */
ROUTINE static void branches(int depth, unsigned choices)
{
    if (!depth)
        SPIN(0.0002);
    else if (choices & 1)
        branches(depth - 1, choices >> 1 | choices << 31), sink += 1;
    else
        branches(depth - 1, choices >> 1), sink *= 0.5;
}

int main(int argc, char **argv)
{
    assert(argc == 2);
    if (!strcmp(argv[1], "sleeps"))
        in_threads(sleeps, 2);
    else if (!strcmp(argv[1], "takes_locks"))
        in_threads(takes_locks, 3);
    else if (!strcmp(argv[1], "blocks_signals"))
        in_threads(blocks_signals, 1);
    else if (!strcmp(argv[1], "uses_signals"))
        uses_signals();
    else if (!strcmp(argv[1], "closes_files"))
        closes_files();
    else if (!strcmp(argv[1], "cancels"))
        cancels();
    else if (!strcmp(argv[1], "forks"))
        forks();
    else if (!strcmp(argv[1], "handles_signal"))
        handles_signal();
    else
        for (unsigned round = 0; round < 800; round++)
            branches(round % 2 ? 30 : 3000, round * 2654435761U);
    puts("ok");
    return 0;
}
