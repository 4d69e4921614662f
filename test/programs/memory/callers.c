/* Allocates from stacks that differ only far from malloc. Each has its own size. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>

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

ROUTINE on_small_stack(int signal)
{
    take(signal ? 41 : 0);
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

/* It has room for the kernel's frame and the handler, and little more. */
static void use_small_signal_stack(void)
{
    size_t page = 4096, size = getauxval(AT_MINSIGSTKSZ) + 2048;
    char *pages =
        mmap(NULL, page + size + 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages, page, PROT_NONE);
    if (size < 4096 || sigaltstack(&(stack_t){.ss_sp = pages + page, .ss_size = size}, NULL))
        return;
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = on_small_stack, .sa_flags = SA_ONSTACK},
              NULL);
    take(1); /* binding malloc takes more room than there is */
    raise(SIGUSR2);
}

int main(int argc, char **argv)
{
    if (argc > 1 && *argv[1]) {
        use_small_signal_stack();
        return 0;
    }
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
