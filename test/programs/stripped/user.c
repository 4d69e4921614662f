#include <time.h>

#include "wrapper.h"

#define FOR_A_WHILE for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)

__attribute__((noinline)) void project(void)
{
    FOR_A_WHILE
    wrapped_multiply();
}

__attribute__((noinline)) void transform(void)
{
    FOR_A_WHILE
    execute_plan();
}

/* Deeper than any stack that is kept. */
__attribute__((noinline)) void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        transform();
    __asm__ volatile("");
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1) {
        descend(2000);
        return 0;
    }
    project();
    transform();
    return 0;
}
