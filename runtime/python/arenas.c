#include "runtime/python/arenas.h"

#include <stdlib.h>

#include "runtime/python/interpreter.h"

static void *allocate(void *context, size_t size)
{
    (void)context;
    return malloc(size);
}

static void release(void *context, void *arena, size_t size)
{
    (void)context, (void)size;
    free(arena);
}

void arenas_use_malloc(void)
{
    python.set_arena_allocator(&(struct python_arena_allocator){NULL, allocate, release});
}
