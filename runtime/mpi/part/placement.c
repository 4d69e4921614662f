#include "runtime/mpi/part/placement.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/process.h"
#include "runtime/format/launch.h"
#include "runtime/format/scan.h"
#include "runtime/format/small_file.h"
#include "runtime/output/launch.h"
#include "runtime/output/run_directory.h"
#include "runtime/record/settings.h"
#include "runtime/system/clock.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

/* Of the ranks that try at once, one makes the file, and all read the same text. It is no symbolic
   link, because one that leads nowhere would trouble those who copy the runs. */
static bool agree(const char *path, const char *proposal, char agreed[NAME_MAX + 1])
{
    char temporary[PATH_MAX];
    profrt_format(temporary, sizeof temporary, "%s.%016lx", path, profrt_process.identity);
    int file = profrt_open(temporary, O_WRONLY | O_CREAT | O_EXCL);
    if (file < 0)
        return false;
    bool is_written = profrt_write_all(file, proposal, strlen(proposal));
    profrt_close(file);
    bool exists = is_written && (!link(temporary, path) || errno == EEXIST);
    unlink(temporary);
    return exists && read_small_file(path, agreed, NAME_MAX + 1);
}

void profrt_mpi_claim_run(uint64_t key)
{
    if (!*profrt_settings.run || !getenv(LAUNCHED_WORDS_VARIABLE))
        return;
    const char *first = profrt_run_directory();
    char path[PATH_MAX], own[17], owner[NAME_MAX + 1];
    profrt_format(own, sizeof own, "%016lx", key);
    for (unsigned job = 2; profrt_make_run_directory(); job++) {
        profrt_format(path, sizeof path, "%s/" JOB_CLAIM_FILE, profrt_run_directory());
        if (!agree(path, own, owner) || !strcmp(owner, own))
            return;
        profrt_join_run(profrt_format(path, sizeof path, LATER_JOB_RUN, first, job));
    }
}

bool profrt_mpi_can_make_run(void)
{
    char path[PATH_MAX];
    return !access(profrt_beside_run(path, "."), W_OK | X_OK);
}

/* Where the launcher names no job, each rank's `prof run` has chosen a run of its own. */
static bool has_own_prof_run(void)
{
    return *profrt_settings.run && getenv(LAUNCHED_WORDS_VARIABLE) && !profrt_launch.job;
}

static void leave_note(const char *name)
{
    char path[PATH_MAX];
    if (format_node_path(path, name))
        profrt_close(profrt_open(path, O_WRONLY | O_CREAT));
}

void profrt_mpi_move_to_directory(const char *directory)
{
    char name[NAME_MAX];
    if (has_own_prof_run() && !scan_has_prefix(basename(directory), profrt_settings.run))
        leave_note(profrt_format(name, sizeof name, MOVED_RANK_NOTE, profrt_settings.run,
                                 profrt_launch.rank));
    profrt_join_run(directory);
}

void profrt_mpi_ask_for_report(void)
{
    char name[NAME_MAX];
    /* With `prof run` before the launcher, nothing stands between that and the rank. */
    if (getenv(LAUNCHED_WORDS_VARIABLE) && profrt_launch.job && profrt_launch.depth)
        leave_note(profrt_format(name, sizeof name, REPORTING_RANK_NOTE, profrt_settings.run,
                                 profrt_launch.rank));
}

void profrt_mpi_move_to_run(const char *name)
{
    char path[PATH_MAX];
    if (*name && (!*profrt_settings.run || has_own_prof_run()))
        profrt_mpi_move_to_directory(profrt_beside_run(path, name));
}

void profrt_mpi_move_to_new_run(void)
{
    char name[RUN_NAME_SIZE];
    format_run_name(name, profrt_clock.start_unix, profrt_process.identity);
    if (!*profrt_settings.run)
        profrt_mpi_move_to_run(name);
}
