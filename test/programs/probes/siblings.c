/* Two hot routines in turn. Only one of them makes page faults, 40,000 in all. */
#include <sys/mman.h>

enum {
    PAGES = 40000,
    PAGE = 4096
};

static volatile double sink = 1;

__attribute__((noinline)) static void touch(volatile char *page)
{
    *page = 1;
}

__attribute__((noinline)) static void compute(void)
{
    for (int i = 0; i < 20; i++)
        sink = sink * 0.999 + 1;
}

int main(void)
{
    char *memory =
        mmap(0, (long)PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, (long)PAGES * PAGE, MADV_NOHUGEPAGE);
    for (long i = 0; i < 50L * PAGES; i++) {
        touch(memory + i / 50 * PAGE);
        compute();
    }
}
