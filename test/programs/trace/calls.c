/* Makes the number of calls given, and prints the CPU nanoseconds that each event of them took.
   A second argument says how the program ends. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned sink;

__attribute__((noinline)) static void left(void)
{
    sink++;
}

__attribute__((noinline)) static void right(void)
{
    sink--;
}

__attribute__((noinline)) static void pair(void)
{
    left();
    right();
}

static void finish(const char *how)
{
    if (!strcmp(how, "crash"))
        raise(SIGSEGV);
    if (!strcmp(how, "kill")) {
        usleep(800000);
        raise(SIGKILL);
    }
    if (!strcmp(how, "exit"))
        exit(0);
}

int main(int argc, char **argv)
{
    long pairs = atol(argv[1]) / 3;
    const char *how = argc > 2 ? argv[2] : "";
    clock_t start = clock();
    for (long i = 0; i < pairs; i++) {
        pair();
        if (i == pairs / 2 && !strcmp(how, "daemon")) {
            for (int descriptor = 3; descriptor < 1024; descriptor++)
                close(descriptor);
            if (!fopen("own", "w") || chdir("/"))
                return 1;
        }
    }
    printf("%g\n", (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC / (6.0 * (double)pairs));
    finish(how);
    return 0;
}
