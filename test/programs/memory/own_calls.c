/* Mixes an allocator's own calls with the standard ones. Build with -Djemalloc or -Dmimalloc. */
#include <stdlib.h>
#include <string.h>

#ifdef jemalloc
#undef jemalloc
#include <jemalloc/jemalloc.h>
#define ALLOCATE(size) mallocx(size, 0)
#define RESIZE(block, size) rallocx(block, size, 0)
#define GROW(block, size) (xallocx(block, size, 0, 0), block)
#define RELEASE(block, size) sdallocx(block, size, 0)
#else
#undef mimalloc
#include <mimalloc.h>
#define ALLOCATE(size) mi_zalloc_aligned(size, 64)
#define RESIZE(block, size) mi_realloc_aligned(block, size, 64)
#define GROW(block, size) mi_realloc(block, size)
#define RELEASE(block, size) mi_free_size(block, size)
#endif

static void *volatile held;

static void mix(void)
{
    free(held = ALLOCATE(1000));
    held = malloc(2000);
    held = RESIZE(held, 3000);
    held = GROW(held, 3010);
    RELEASE(held, 3010);
    free(held = strdup("hello"));
}

static void leak(void)
{
    held = ALLOCATE(700);
}

int main(void)
{
    mix();
    leak();
}
