#include "runtime/memory/touched.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/format/own_io.h"
#include "runtime/system/system.h"

enum {
    PAGES_AT_ONCE = 128
};

#define PRESENT_OR_SWAPPED ((uint64_t)3 << 62)

/* Yields stretches that are untouched and touched in turn. */
struct reading {
    int page_map;
    uintptr_t at, end;
    size_t first_page, page_count;
    uint64_t entries[PAGES_AT_ONCE];
};

int profrt_open_page_map(void)
{
    return profrt_open("/proc/thread-self/pagemap", O_RDONLY);
}

static uint64_t take_stretch(struct reading *in, bool is_touched)
{
    uintptr_t start = in->at, page_size = getauxval(AT_PAGESZ);
    while (in->at < in->end) {
        size_t page = in->at / page_size, left = (in->end - 1) / page_size + 1 - page;
        if (page - in->first_page >= in->page_count) {
            in->first_page = page;
            in->page_count = left < PAGES_AT_ONCE ? left : PAGES_AT_ONCE;
            size_t size = in->page_count * sizeof *in->entries;
            if (own_read_at(in->page_map, in->entries, size, page * sizeof *in->entries) !=
                (long)size)
                __builtin_memset(in->entries, 0, size);
        }
        if (!(in->entries[page - in->first_page] & PRESENT_OR_SWAPPED) == is_touched)
            break;
        in->at = left > 1 ? (page + 1) * page_size : in->end;
    }
    return in->at - start;
}

uint64_t profrt_touched_bytes(int page_map, uintptr_t start, size_t size)
{
    struct reading in = {.page_map = page_map, .at = start, .end = start + size};
    uint64_t touched = 0;
    while (in.at < in.end) {
        take_stretch(&in, false);
        touched += take_stretch(&in, true);
    }
    return touched;
}

void profrt_encode_touched(int page_map, uintptr_t start, size_t size, struct writer *out)
{
    struct reading in = {.page_map = page_map, .at = start, .end = start + size};
    while (page_map >= 0 && in.at < in.end) {
        format_put_number(out, take_stretch(&in, false));
        format_put_number(out, take_stretch(&in, true));
    }
    FORMAT_PUT_NUMBERS(out, 0, 0);
}
