#include "runtime/system/io_counts.h"

#include <string.h>

#include "runtime/format/own_io.h"
#include "runtime/format/scan.h"
#include "runtime/format/small_file.h"

enum {
    TALLIES = 32
};

/* By descriptor, so that threads that read their counters at every call do not share a line. */
static struct tally {
    _Alignas(64) _Atomic uint64_t calls[2];
    _Atomic uint64_t bytes[2];
} tallies[TALLIES];

void profrt_count_own_io(int descriptor, bool is_write, long result)
{
    struct tally *tally = &tallies[(unsigned)descriptor % TALLIES];
    tally->calls[is_write]++;
    tally->bytes[is_write] += result > 0 ? (uint64_t)result : 0;
}

static uint64_t less(uint64_t all, uint64_t own)
{
    return all > own ? all - own : 0;
}

void profrt_program_io(struct io_counts *reads, struct io_counts *writes)
{
    struct io_counts own[2] = {0};
    for (const struct tally *tally = tallies; tally < tallies + TALLIES; tally++) {
        for (int is_write = 0; is_write < 2; is_write++) {
            own[is_write].calls += tally->calls[is_write];
            own[is_write].bytes += tally->bytes[is_write];
        }
    }
    char text[512];
    read_small_file("/proc/self/io", text, sizeof text);
    *reads = (struct io_counts){less(scan_number_after(text, "syscr: "), own[0].calls),
                                less(scan_number_after(text, "rchar: "), own[0].bytes)};
    *writes = (struct io_counts){less(scan_number_after(text, "syscw: "), own[1].calls),
                                 less(scan_number_after(text, "wchar: "), own[1].bytes)};
}

void profrt_io_counts_forked(void)
{
    memset(tallies, 0, sizeof tallies);
}
