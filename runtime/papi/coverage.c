/* A processor with two kinds of core counts an event only while the thread is on one kind. The
   kernel knows how long a group should have counted and how long it did, and the report says so. */
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/format/own_io.h"
#include "runtime/output/encode.h"
#include "runtime/papi/group.h"
#include "runtime/system/text.h"

enum {
    LEAST_PER_CENT = 99
};

static _Atomic uint64_t enabled, running; /* nanoseconds, over all threads */

void note_coverage(struct open_group *open)
{
    uint64_t words[3 + 4 * MAX_METRICS]; /* a preset may take several events */
    if (open->leader < 0 || own_read(open->leader, words, sizeof words) < (long)(3 * sizeof *words))
        return;
    enabled += words[1] - open->enabled;
    running += words[2] - open->running;
    open->enabled = words[1];
    open->running = words[2];
}

void forget_coverage(void)
{
    enabled = running = 0;
}

void encode_coverage(struct prof_encoding *encoding)
{
    uint64_t ran = running, whole = enabled;
    if (100 * ran >= LEAST_PER_CENT * whole)
        return;
    char note[256];
    size_t section = format_begin_section(encoding->out, SECTION_METADATA);
    format_put_text(encoding->out, "warning counters");
    format_put_text(
        encoding->out,
        profrt_format(note, sizeof note,
                      "the counters ran for only %lu%s of the threads' time, so their "
                      "counts are wrong; on a processor with two kinds of core, pin the "
                      "program to one kind with taskset",
                      100 * ran / whole, "%"));
    format_end_section(encoding->out, section);
}
