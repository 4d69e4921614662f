/* Writes the process's record, as it stands, while other threads go on. Async-signal-safe. */
#pragma once

#include "runtime/format/writer.h"
#include "runtime/record/record.h"
#include "runtime/record/tree.h"

struct prof_encoding {
    struct writer *out;
    enum process_state state;
    int detail;
    /* How many regions the file's shared block has; it then holds the job's metadata too.
       0 for a record that stands alone. */
    uint32_t shared_regions;

    /* Set while encoding. */
    int64_t now; /* ticks */
    double nanoseconds_per_tick;
    struct writer own_regions, numbers;
    uint32_t own_region_count;
    const char *last_file;
};

/* Not one that was given a record in case it counted calls, and has recorded nothing. */
bool profrt_thread_is_in_profile(const struct prof_thread *thread);

/* Appends one BLOCK_PROCESS to encoding->out. */
void profrt_encode_process(struct prof_encoding *encoding);

/* For a part's section: the number by which this record knows a region. Threads and nodes are known
   by their `index`; a reader must ignore one that was made after its thread was encoded. */
uint32_t profrt_encoded_region(struct prof_encoding *encoding, const struct prof_region *region);

/* One entry of a SECTION_REGIONS. `previous_file` is that of the entry before, or NULL. */
void profrt_encode_region(struct writer *out, const struct prof_region *region,
                          const char *previous_file);
