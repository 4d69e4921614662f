/* Language runtimes keep blocks to the end by design: stream buffers, unit tables, thread pools.
   The user can do nothing about those, so a block is no leak if a library allocated it and one of
   these runtimes still reaches it from its own data. */
#include "runtime/memory/leaks.h"

#include <sys/uio.h>
#include <unistd.h>

#include "runtime/format/tracked_events.h"
#include "runtime/memory/heap.h"
#include "runtime/record/metadata.h"
#include "runtime/system/loaded_elf.h"
#include "runtime/system/text.h"

struct address_range profrt_program_range;

/* The C and C++ libraries' blocks of whole kilobytes are stream buffers. Whatever looks like a
   pointer in one is left over from an earlier block, and could hide a leak. */
static const struct runtimes {
    const char *names[12];
    bool has_buffers;
} runtimes[] = {
    {{"libc.so", "ld-", "libstdc++", "libc++", "libgcc_s"}, true},
    {{"libgfortran", "libflang", "libgomp.", "libomp.", "libiomp", "libmpi", "libpapi", "libpfm",
      "libtcmalloc", "libjemalloc", "libmimalloc"},
     false},
};

struct search {
    const struct runtimes *runtimes;
    struct writer ranges; /* of struct address_range */
};

static uint64_t leaked_blocks;

static void add_range(struct writer *ranges, uintptr_t start, uintptr_t size)
{
    struct address_range range = {start, size};
    format_put_bytes(ranges, &range, sizeof range);
}

static int add_roots(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    struct writer *ranges = &search->ranges;
    if (!profrt_library_is_among(info->dlpi_name, search->runtimes->names))
        return 0;
    FOR_EACH_SEGMENT (segment, info) {
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
            add_range(ranges, info->dlpi_addr + segment->p_vaddr, segment->p_memsz);
        else if (segment->p_type == PT_TLS && info->dlpi_tls_data)
            add_range(ranges, (uintptr_t)info->dlpi_tls_data, segment->p_memsz);
    }
    return 0;
}

/* Other threads may still be freeing, so the kernel does the reading. */
static void excuse_blocks_in(struct address_range range, struct search *search)
{
    uintptr_t words[512];
    uintptr_t end = range.start + range.size;
    for (uintptr_t at = range.start & -sizeof at; at < end; at += sizeof words) {
        struct iovec from = {(void *)at, end - at < sizeof words ? end - at : sizeof words};
        struct iovec to = {words, from.iov_len};
        ssize_t length = process_vm_readv(getpid(), &to, 1, &from, 1, 0);
        for (ssize_t i = 0; i < length / (ssize_t)sizeof *words; i++) {
            struct block *entry = shadow_find_exactly(words[i]);
            if (entry && entry->by_library) {
                if (!search->runtimes->has_buffers || entry->size % 1024)
                    add_range(&search->ranges, words[i], entry->size);
                if (entry->size >= LARGE_BLOCK)
                    profrt_heap_note_touches(words[i], *entry);
                *entry = (struct block){0};
            }
        }
    }
}

static void excuse_blocks_of(const struct runtimes *owners)
{
    struct search search = {.runtimes = owners};
    dl_iterate_phdr(add_roots, &search);
    for (size_t i = 0; i < search.ranges.size / sizeof(struct address_range); i++)
        excuse_blocks_in(((const struct address_range *)search.ranges.bytes)[i], &search);
    format_writer_free(&search.ranges);
}

static void record_leak(uintptr_t address, struct block block)
{
    (void)address;
    leaked_blocks += profrt_heap_note_leak(block);
}

void profrt_record_leaks(void)
{
    profrt_begin_work();
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++)
        excuse_blocks_of(&runtimes[i]);
    profrt_shadow_visit(HAS_BLOCKS, record_leak);
    char count[24];
    profrt_metadata_set(FACT_LEAKED_BLOCKS,
                        profrt_format(count, sizeof count, "%lu", leaked_blocks),
                        METADATA_OF_PROCESS);
    profrt_end_work();
}
