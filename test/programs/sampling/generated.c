/* Runs a loop that it has written into anonymous memory, and names it as a JIT compiler would. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

int main(void)
{
#if defined(__x86_64__)
    static const unsigned char count_down[] = {0xFF, 0xCF, 0x75, 0xFC, 0xC3};
#else
    static const unsigned count_down[] = {0x71000400, 0x54FFFFE1, 0xD65F03C0};
#endif
    char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code, count_down, sizeof count_down);
    mprotect(code, 4096, PROT_READ | PROT_EXEC);
    __builtin___clear_cache(code, code + sizeof count_down);
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    fprintf(map, "%lx %zx JS:*count down\n", (unsigned long)code, sizeof count_down);
    fclose(map);
    while (clock() < CLOCKS_PER_SEC / 8)
        ((void (*)(int))code)(1000000);
    puts(path);
    return 0;
}
