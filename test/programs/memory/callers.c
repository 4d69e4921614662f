/* Allocates from stacks that differ only far from malloc. Each has its own size. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#define ROUTINE __attribute__((noinline)) void

void *volatile kept;

ROUTINE take(size_t size)
{
    free(kept = malloc(size));
}

ROUTINE middle(size_t size)
{
    take(size);
}

/* These two have frames of one size. */
ROUTINE left(void)
{
    middle(11);
}

ROUTINE right(void)
{
    middle(13);
}

ROUTINE varying(int length)
{
    char bytes[length];
    kept = bytes;
    middle(17);
}

/* No two leaves have the same stack. */
ROUTINE branch(int depth)
{
    if (depth) {
        branch(depth - 1);
        branch(depth - 1);
    } else {
        take(19);
    }
}

ROUTINE descend(int depth)
{
    if (depth)
        descend(depth - 1);
    take(23);
}

ROUTINE on_signal(int signal)
{
    take(signal ? 29 : 0);
}

void *in_thread(void *unused)
{
    take(31);
    return unused;
}

/* The second library takes the first one's addresses. */
ROUTINE load(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_NOW);
    ((void (*)(void))dlsym(library, name))();
    dlclose(library);
}

int main(void)
{
    for (int i = 0; i < 1000; i++) {
        left();
        right();
        right();
        varying(1 + i * 37 % 300);
    }
    branch(16);
    descend(3000);
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    for (volatile int i = 0; i < 2; i++)
        load(i ? "./two.so" : "./one.so", i ? "two" : "one");
}
