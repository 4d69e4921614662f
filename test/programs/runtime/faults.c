/* Known numbers of page faults, in the main thread, another thread and a child process. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void touch(size_t pages)
{
    size_t page = (size_t)getpagesize();
    volatile char *memory =
        mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, pages * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < pages; i++)
        memory[i * page] = 1;
}

static void idle(void)
{
    usleep(50000);
}

static void *worker(void *unused)
{
    touch(300);
    return unused;
}

static void child(void)
{
    touch(500);
    exit(0);
}

int main(void)
{
    pthread_t thread;
    touch(1000);
    idle();
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
    if (!fork())
        child();
    wait(NULL);
    touch(1000);
    return 0;
}
