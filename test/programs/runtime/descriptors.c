/* Starts many threads, and prints how many descriptors the program can then open, and how many of
   the kernel's counters its process holds. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_barrier_t barrier;

static void *wait_twice(void *unused)
{
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

int main(int argc, char **argv)
{
    unsigned threads = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 0;
    pthread_barrier_init(&barrier, NULL, threads + 1);
    for (unsigned i = 0; i < threads; i++)
        pthread_create(&(pthread_t){0}, NULL, wait_twice, NULL);
    pthread_barrier_wait(&barrier);
    char command[64];
    snprintf(command, sizeof command, "ls -l /proc/%d/fd | grep -c perf_event", getpid());
    if (!threads)
        return system(command); // NOLINT(cert-env33-c)
    int first = open("/dev/null", O_RDONLY), count = 1;
    while (open("/dev/null", O_RDONLY) >= 0)
        count++;
    printf("%d from %d\n", count, first);
    while (count--)
        close(first + count);
    pthread_barrier_wait(&barrier);
    pthread_exit(NULL);
}
