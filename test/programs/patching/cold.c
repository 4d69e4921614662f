/* All of its time is in the part of `works` that the compiler sets apart as unlikely. */
#include <time.h>

static volatile long sink;

__attribute__((cold, noipa)) static void warns(void)
{
}

__attribute__((noipa)) void works(int is_rare)
{
    if (!is_rare)
        return;
    warns();
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 20;)
        for (int i = 0; i < 1000000; i++)
            sink++;
}

int main(void)
{
    works(1);
}
