/* Each routine's sizes are its own, so that a wrong path shows. */
#include <dlfcn.h>
#include <malloc.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile kept;
static void *(*volatile allocate)(size_t) = malloc;
static volatile size_t too_much = SIZE_MAX / 2;

static void churn(void)
{
    for (int i = 0; i < 300000; i++)
        free(kept = malloc(100));
}

static void family(void)
{
    void *block;
    free(kept = calloc(10, 100));
    free(kept = aligned_alloc(64, 2048));
    free(kept = memalign(64, 3000));
    free(kept = posix_memalign(&block, 64, 4000) ? NULL : block);
    kept = realloc(allocate(5000), 6000);
    kept = reallocarray(kept, 70, 100);
    if (!realloc(kept, too_much))
        free(kept);
    free(kept = NULL);
}

static void *grid(void)
{
    return kept = malloc(3000000);
}

static void scratch(void)
{
    free(kept = malloc(2000000));
}

static void later(void)
{
    free(kept = malloc(4000000));
}

static void leak(const char *text)
{
    for (int i = 0; i < 3; i++)
        kept = malloc(4096);
    kept = strdup(text);
}

static void child(void)
{
    kept = malloc(77);
    exit(0);
}

int main(int argc, char **argv)
{
    churn();
    family();
    void *held = grid();
    scratch();
    free(held);
    later();
    leak(argc > 9 ? "" : "eleven byte");
    if (argc > 1 && !strcmp(argv[1], "die"))
        raise(SIGTERM);
    if (argc > 1 && !strcmp(argv[1], "fork") && (fork() ? wait(NULL) < 0 : (child(), 0)))
        return 1;
    if (argc > 2 && !dlopen(argv[2], RTLD_LAZY))
        return 1;
    puts("done");
}
