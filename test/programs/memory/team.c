#include <stdlib.h>

static void cell(void)
{
    void *volatile block = malloc(800);
    free(block);
    for (volatile int i = 0; i < 100000; i++)
        continue;
}

static void sweep(void)
{
#pragma omp parallel for
    for (int i = 0; i < 1000; i++)
        cell();
}

int main(void)
{
    sweep();
}
