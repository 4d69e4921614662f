/* Some counters, such as those of energy, count a whole node. One thread of one of a job's
   processes on the node reads them, so that sums over threads and ranks count each node once. */
#include <fcntl.h>
#include <stdio.h>

#include "runtime/core/process.h"
#include "runtime/format/hash.h"
#include "runtime/output/launch.h"
#include "runtime/output/run_directory.h"
#include "runtime/output/storage.h"
#include "runtime/papi/group.h"
#include "runtime/record/metadata.h"
#include "runtime/system/system.h"

void describe_node_wide(const char *name, double joules_per_count)
{
    char fact[256], value[32];
    snprintf(fact, sizeof fact, NODE_WIDE_FACT "%s", name);
    /* As a whole number, which no locale changes. */
    snprintf(value, sizeof value, "%.0f", joules_per_count > 0 ? 1 / joules_per_count : 0);
    profrt_metadata_set(fact, value, METADATA_OF_JOB);
}

/* The job's byte of one file stays locked until the process ends. */
bool claim_node(void)
{
    static atomic_flag has_tried = ATOMIC_FLAG_INIT;
    char path[PATH_MAX];
    if (atomic_flag_test_and_set(&has_tried) || profrt_process.forked || profrt_leaves_no_record)
        return false;
    if (!format_node_path(path, "node-wide-counters"))
        return profrt_process.rank <= 0;
    uint64_t key = profrt_launch.job         ? profrt_launch.job
                   : profrt_launch.rank >= 0 ? (uint64_t)profrt_launch.launcher.id
                                             : text_key(basename(profrt_run_directory()));
    int file = profrt_move_aside(profrt_open(path, O_RDWR | O_CREAT));
    if (!fcntl(file, F_OFD_SETLK,
               &(struct flock){.l_type = F_WRLCK, .l_start = (off_t)(key >> 2), .l_len = 1}))
        return true;
    profrt_close(file);
    return false;
}
