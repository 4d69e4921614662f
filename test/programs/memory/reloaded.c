#include <stdlib.h>

void NAME(void)
{
    void *volatile block = malloc(37);
    free(block);
}
