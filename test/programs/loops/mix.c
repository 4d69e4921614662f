/* Spends its time on scalar arithmetic, on vector arithmetic or on memory, as argv[1] says. */
#include <stdlib.h>
#include <time.h>

typedef double pair __attribute__((vector_size(16)));
enum {
    CELLS = 1 << 22
};

int main(int argc, char **argv)
{
    double x = argc;
    pair v = {argc, argc};
    unsigned *next = malloc(CELLS * sizeof *next), at = 0;
    for (unsigned i = 0; argv[1][0] == 'm' && i < CELLS; i++)
        next[i] = (i * 1664525U + 1013904223U) % CELLS;
    while (clock() < CLOCKS_PER_SEC / 2) {
        for (int i = 0; argv[1][0] == 's' && i < 1000000; i++)
            x = 3 / (x + 1);
        for (int i = 0; argv[1][0] == 'v' && i < 1000000; i++)
            v = 3 / (v + 1);
        for (int i = 0; argv[1][0] == 'm' && i < 1000000; i++)
            at = next[at];
    }
    return x + v[0] + v[1] + at < 0;
}
