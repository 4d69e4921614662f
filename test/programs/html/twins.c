/* Compiled twice, with and without SECOND. Each half has a static init of its own. The first writes
   many small files, and the second one large file, which it does not close. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void second(void);

#ifdef SECOND
static void init(void)
{
    static char block[20000];
    if (write(open("large", O_WRONLY | O_CREAT, 0600), block, sizeof block) < 0)
        exit(2);
}

void second(void)
{
    init();
}
#else
static void init(void)
{
    for (int round = 0; round < 20 * 1500; round++) {
        char name[16];
        snprintf(name, sizeof name, "small%d", round % 1500);
        int file = open(name, O_WRONLY | O_CREAT, 0600);
        if (write(file, name, 1) < 0)
            exit(2);
        close(file);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return atoi(argv[1]);
    init();
    second();
}
#endif
