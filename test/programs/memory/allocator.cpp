// A replacement for the C library's allocator that packs blocks 8 bytes apart and never reuses one.
// calloc and new[] go through its other functions, as real ones do.
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <new>

alignas(4096) static char pool[64 << 20];
static size_t used;

static void *take(size_t alignment, size_t size)
{
    size_t start = (used + alignment - 1) / alignment * alignment;
    if (size > sizeof pool - start)
        return nullptr;
    used = start + (size ? size : 1);
    return pool + start;
}

static void *take_or_throw(size_t alignment, size_t size)
{
    void *block = take(alignment, size);
    return block ? block : throw std::bad_alloc();
}

extern "C" {
void *malloc(size_t size) noexcept
{
    return take(size > 8 ? 16 : 8, size);
}
void *aligned_alloc(size_t alignment, size_t size) noexcept
{
    return take(alignment, size);
}
void *calloc(size_t count, size_t size) noexcept
{
    return malloc(count * size);
}
void free(void *) noexcept
{
}
void *realloc(void *old, size_t size) noexcept
{
    void *block = malloc(size);
    return old && block ? memmove(block, old, size) : block;
}
}

void *operator new(size_t size)
{
    return take_or_throw(size > 8 ? 16 : 8, size);
}
void *operator new[](size_t size)
{
    return operator new(size);
}
void operator delete(void *) noexcept
{
}
void operator delete(void *, size_t) noexcept
{
}
void operator delete[](void *block) noexcept
{
    operator delete(block);
}
