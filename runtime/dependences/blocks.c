#include "runtime/dependences/blocks.h"

#include <stdatomic.h>
#include <string.h>

#include "runtime/format/search.h"

enum {
    SMALLEST_BLOCK = 4096,
    MOST_BLOCKS = 2048
};

/* In the order of their addresses. They only give names, so nobody waits for the lock. */
static struct heap_block blocks[MOST_BLOCKS];
static size_t block_count;
static atomic_flag is_taken = ATOMIC_FLAG_INIT;

void profrt_add_heap_block(uintptr_t start, size_t size)
{
    if (size < SMALLEST_BLOCK)
        return;
    struct heap_block block = {start, start + size};
    if (atomic_flag_test_and_set(&is_taken))
        return;
    size_t first = COUNT_WHILE(i, block_count, blocks[i].end <= start);
    size_t after = COUNT_WHILE(i, block_count, blocks[i].start < block.end);
    if (after > first || block_count < MOST_BLOCKS) {
        memmove(blocks + first + 1, blocks + after, (block_count - after) * sizeof *blocks);
        block_count += first + 1 - after;
        blocks[first] = block;
    }
    atomic_flag_clear(&is_taken);
}

bool profrt_find_heap_block(uintptr_t address, struct heap_block *block)
{
    if (atomic_flag_test_and_set(&is_taken))
        return false;
    size_t at = COUNT_WHILE(i, block_count, blocks[i].end <= address);
    bool found = at < block_count && blocks[at].start <= address;
    if (found)
        *block = blocks[at];
    atomic_flag_clear(&is_taken);
    return found;
}
