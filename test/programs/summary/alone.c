/* A serial program with the problem that its argument names, or none. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "work.h"

static char data[1 << 18];

void compute(double seconds)
{
    WORK(seconds);
}

void save(size_t piece)
{
    int file = open("data", O_WRONLY | O_CREAT, 0644);
    for (size_t at = 0; at < sizeof data; at += piece)
        if (write(file, data + at, piece) < 0)
            exit(1);
    close(file);
}

void rebuild(long count, size_t size)
{
    for (long i = 0; i < count; i++) {
        char *volatile block = malloc(size);
        for (size_t at = 0; at < size; at += 4096)
            block[at] = 1;
        free(block);
    }
}

int main(int argc, char **argv)
{
    const char *problem = argv[argc - 1];
    compute(strcmp(problem, "healthy") ? 0.02 : 0.3);
    save(strcmp(problem, "writes") ? sizeof data : 2);
    if (!strcmp(problem, "pages"))
        rebuild(10, 40 << 20);
    else
        rebuild(strcmp(problem, "churn") ? 10 : 3000000, 48);
    return 0;
}
