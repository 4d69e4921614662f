/* Leaks a string as its very last allocation, after as many blocks as it has arguments. The
   allocator's own pointer to the free space is then close beside it. */
#include <stdlib.h>
#include <string.h>

static void *volatile kept;

int main(int argc, char **argv)
{
    for (int i = 0; i < 2000; i++) /* uses up the gaps in the heap */
        kept = malloc(8);
    while (--argc)
        kept = malloc(40);
    kept = strdup(argv[0]);
}
