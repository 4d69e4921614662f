#include "runtime/system/arena.h"

#include <string.h>

#include "runtime/format/pages.h"
#include "runtime/system/lock.h"

enum {
    ALIGNMENT = 16,
    CACHE_LINE = 64,
    FIRST_CHUNK = 2048, /* small, because there may be thousands of threads */
    LARGEST_CHUNK = 1024 * 1024,
};

atomic_size_t profrt_arena_bytes;
static struct prof_arena process_arena = {.chunk_size = LARGEST_CHUNK};

static void *chunk_of_process(size_t size)
{
    /* The margins keep two threads' nodes off one cache line. */
    char *chunk = profrt_allocate(size + (size_t)2 * CACHE_LINE);
    return chunk ? chunk + CACHE_LINE : NULL;
}

static void *allocate(struct prof_arena *arena, size_t size, void *(*new_chunk)(size_t size))
{
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > LARGEST_CHUNK / 8)
        return pages_new(size);
    if (size > (size_t)(arena->end - arena->next)) {
        size_t chunk_size = 2 * arena->chunk_size;
        while (chunk_size < size || chunk_size < FIRST_CHUNK)
            chunk_size += FIRST_CHUNK;
        if (chunk_size > LARGEST_CHUNK)
            chunk_size = LARGEST_CHUNK;
        char *chunk = new_chunk(chunk_size);
        if (!chunk)
            return NULL;
        *arena = (struct prof_arena){chunk, chunk + chunk_size, chunk_size};
    }
    arena->next += size;
    return arena->next - size;
}

void *profrt_arena_allocate(struct prof_arena *arena, size_t size)
{
    profrt_arena_bytes +=
        size > LARGEST_CHUNK / 8 ? size : 0; /* a smaller one is in a chunk that was counted */
    return allocate(arena, size, chunk_of_process);
}

void *profrt_arena_allocate_from_kernel(struct prof_arena *arena, size_t size)
{
    profrt_arena_bytes += size;
    return allocate(arena, size, pages_new);
}

void *profrt_allocate(size_t size)
{
    profrt_lock();
    void *memory = profrt_arena_allocate_from_kernel(&process_arena, size);
    profrt_unlock();
    return memory;
}

char *profrt_copy_text(const char *text, size_t length)
{
    char *copy = profrt_allocate(length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}
