/* Two hot routines do the same work, but three other processes share the core with the second.
   Prints how long each took. */
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static volatile double sum;

__attribute__((noinline)) static void alone(void)
{
    for (int i = 0; i < 100; i++)
        sum = sum * 0.5 + 1;
}

__attribute__((noinline)) static void crowded(void)
{
    for (int i = 0; i < 100; i++)
        sum = sum * 0.25 + 1;
}

int main(void)
{
    pid_t others[3];
    double start = now();
    for (int i = 0; i < 1000000; i++)
        alone();
    double first = now() - start;
    for (int i = 0; i < 3; i++)
        if (!(others[i] = fork()))
            execlp("sh", "sh", "-c", "while :; do :; done", (char *)NULL);
    start = now();
    for (int i = 0; i < 1000000; i++)
        crowded();
    printf("%f %f\n", first, now() - start);
    for (int i = 0; i < 3; i++)
        kill(others[i], SIGKILL);
    return 0;
}
