/* Its constructor allocates two blocks, and its destructor frees one. */
#include <stdlib.h>

static void *volatile lost, *volatile kept;

__attribute__((constructor)) static void begin(void)
{
    lost = malloc(55555);
    kept = malloc(66666);
}

__attribute__((destructor)) static void end(void)
{
    free(kept);
}
