#include "runtime/dependences/shadow.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>

#include "runtime/format/pages.h"

enum {
    CHUNK_BYTES = 64 << 10,
    FIRST_BUCKETS = 256,
    /* Each shadow may have these, whatever the others have taken. */
    ASSURED_CHUNKS = 8,
    LEAST_ALLOWANCE = 4 << 20,
    HOOKS_BYTES = 3 << 20, /* the usual size of the runtime and of the added code */
    MOST_THINNING = 40
};

struct chunk {
    struct chunk *next;
    _Alignas(16) char bytes[];
};

static __thread struct chunk *spare_chunks;
static atomic_size_t bytes_mapped, bytes_in_use;

static void *map_bytes(size_t size)
{
    int error = errno;
    void *pages = pages_new(size);
    errno = error;
    bytes_mapped += pages ? size : 0;
    return pages;
}

/* The shadows together may take as much as the program would have without the hooks. */
static bool is_memory_short(void)
{
    struct rusage usage;
    if (bytes_in_use < LEAST_ALLOWANCE || syscall(SYS_getrusage, RUSAGE_SELF, &usage))
        return false;
    return bytes_in_use + bytes_mapped + HOOKS_BYTES > 1024 * (size_t)usage.ru_maxrss;
}

static bool add_chunk(struct shadow *shadow)
{
    struct chunk *chunk = spare_chunks ?: map_bytes(CHUNK_BYTES);
    if (!chunk)
        return false;
    spare_chunks = chunk->next;
    chunk->next = shadow->chunks;
    shadow->chunks = chunk;
    shadow->unused = chunk->bytes;
    shadow->end = (char *)chunk + CHUNK_BYTES;
    bytes_in_use += CHUNK_BYTES;
    if (++shadow->chunk_count >= ASSURED_CHUNKS && shadow->chunk_count >= shadow->next_thinning &&
        shadow->thinning < MOST_THINNING && is_memory_short()) {
        shadow->thinning++;
        shadow->next_thinning = shadow->chunk_count + shadow->chunk_count / 32 + 2;
    }
    return true;
}

static void *take(struct shadow *shadow, size_t size)
{
    if (size > (size_t)(shadow->end - shadow->unused) && !add_chunk(shadow))
        return NULL;
    void *bytes = shadow->unused;
    shadow->unused += size;
    return memset(bytes, 0, size);
}

static size_t bytes_of_buckets(size_t mask)
{
    return (mask + 1) * sizeof(struct shadow_line *);
}

bool profrt_shadow_open(struct shadow *shadow)
{
    shadow->mask = FIRST_BUCKETS - 1;
    return (shadow->buckets = take(shadow, bytes_of_buckets(shadow->mask)));
}

static void free_buckets(struct shadow_line **buckets, size_t mask)
{
    if (mask < FIRST_BUCKETS)
        return;
    pages_free(buckets, bytes_of_buckets(mask));
    bytes_mapped -= bytes_of_buckets(mask);
}

static void link_line(struct shadow *shadow, struct shadow_line *line)
{
    struct shadow_line **bucket = shadow_bucket(shadow, line->number);
    line->next = *bucket;
    *bucket = line;
}

static void grow(struct shadow *shadow)
{
    size_t old_mask = shadow->mask, mask = 4 * old_mask + 3;
    struct shadow_line **old = shadow->buckets, **buckets = map_bytes(bytes_of_buckets(mask));
    if (!buckets)
        return;
    shadow->buckets = buckets;
    shadow->mask = mask;
    for (size_t i = 0; i <= old_mask; i++) {
        for (struct shadow_line *line = old[i], *next; line; line = next) {
            next = line->next;
            link_line(shadow, line);
        }
    }
    free_buckets(old, old_mask);
}

struct shadow_line *profrt_shadow_add(struct shadow *shadow, uintptr_t number, unsigned shift)
{
    struct shadow_line *line =
        take(shadow, sizeof *line + (CACHE_LINE_BYTES >> shift) * sizeof(struct cell));
    if (!line)
        return NULL;
    *line =
        (struct shadow_line){number, .cells = (struct cell *)(line + 1), .shift = (uint8_t)shift};
    if (++shadow->line_count > shadow->mask)
        grow(shadow);
    link_line(shadow, line);
    return line;
}

bool profrt_shadow_refine(struct shadow *shadow, struct shadow_line *line, unsigned shift)
{
    size_t count = CACHE_LINE_BYTES >> shift;
    struct cell *cells = take(shadow, count * sizeof *cells);
    if (!cells)
        return false;
    for (size_t i = 0; i < count; i++)
        cells[i] = line->cells[i >> (line->shift - shift)];
    line->cells = cells;
    line->shift = (uint8_t)shift;
    return true;
}

static void forget_in_line(struct shadow_line *line, uintptr_t start, uintptr_t end)
{
    for (unsigned offset = 0; line && offset < CACHE_LINE_BYTES; offset += 1U << line->shift) {
        uintptr_t address = line->number * CACHE_LINE_BYTES + offset;
        if (address >= start && address < end)
            line->cells[offset >> line->shift] = (struct cell){0};
    }
}

void profrt_shadow_forget(struct shadow *shadow, uintptr_t address, size_t size)
{
    uintptr_t end = address + size;
    if (size / CACHE_LINE_BYTES > shadow->mask) {
        FOR_EACH_SHADOW_LINE (line, shadow)
            forget_in_line(line, address, end);
        return;
    }
    for (uintptr_t number = address / CACHE_LINE_BYTES; number * CACHE_LINE_BYTES < end; number++)
        forget_in_line(shadow_find(shadow, number), address, end);
}

void profrt_shadow_close(struct shadow *shadow)
{
    free_buckets(shadow->buckets, shadow->mask);
    bytes_in_use -= shadow->chunk_count * CHUNK_BYTES;
    for (struct chunk *chunk; (chunk = shadow->chunks); spare_chunks = chunk) {
        shadow->chunks = chunk->next;
        chunk->next = spare_chunks;
    }
    *shadow = (struct shadow){0};
}
