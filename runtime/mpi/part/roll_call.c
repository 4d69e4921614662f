/* The roll is a file with a byte for each rank. The verdict is a symbolic link, which only one rank
   can make, so the ranks act alike even if they would have read the roll differently. */
#include "runtime/mpi/part/roll_call.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/process.h"
#include "runtime/core/run_directory.h"
#include "runtime/core/settings.h"
#include "runtime/core/system.h"
#include "runtime/core/text.h"
#include "runtime/format/launched_rank.h"
#include "runtime/format/small_file.h"
#include "runtime/mpi/part/name_service.h"

enum {
    PRESENT = '+',
    ABSENT = '-',
    MOST_TRIES = 100,
    PAUSE = 20000000, /* nanoseconds */
    IDENTITY_DIGITS = 16,
};

static struct launched_rank launched;
static char directory[PATH_MAX], roll[PATH_MAX], verdict[PATH_MAX];
static bool has_signed, is_remover;

/* Memory is quicker, and serves ranks that cannot write PROF_DIR. Another user may have planted the
   directory there. */
static bool make_directory(void)
{
    struct stat status;
    if (launched.has_one_host) {
        profrt_format(directory, sizeof directory, "/dev/shm/prof-jobs-%u", geteuid());
        bool has_failed = mkdir(directory, 0700) && errno != EEXIST;
        if (!has_failed &&
            (lstat(directory, &status) ? errno == ENOENT
                                       : S_ISDIR(status.st_mode) && status.st_uid == geteuid()))
            return true;
    }
    return *profrt_run_directory() &&
           (!mkdir(profrt_beside_run(directory, ".jobs"), 0777) || errno == EEXIST);
}

static bool holds_own_mark(void)
{
    char mark = 0;
    int file = profrt_open(roll, O_RDONLY);
    if (file >= 0) {
        syscall(SYS_pread64, file, &mark, 1L, (long)launched.rank);
        profrt_close(file);
    }
    return mark == PRESENT;
}

/* Passes over the rolls of killed jobs whose key has come round again. */
static void choose_paths(void)
{
    struct stat status;
    unsigned round = 0;
    do {
        profrt_format(roll, sizeof roll, "%s/roll-%016lx-%u", directory, launched.job, round++);
        profrt_format(verdict, sizeof verdict, "%s.verdict", roll);
    } while (!lstat(verdict, &status) && holds_own_mark());
}

void profrt_mpi_sign_roll(void)
{
    launched = format_launched_rank();
    if (!launched.job || launched.rank < 0)
        return;
    /* Another job may remove the directory as it empties it. */
    for (int tries = 0; tries < MOST_TRIES && make_directory(); tries++) {
        choose_paths();
        /* Without O_DSYNC, NFS may write back a whole page, with stale copies of others' bytes. */
        int file = profrt_open(roll, O_WRONLY | O_CREAT | O_NOFOLLOW | O_DSYNC);
        if (file >= 0) {
            has_signed = profrt_write_at(file, (uint64_t)launched.rank, &(char){PRESENT}, 1);
            profrt_close(file);
        }
        if (file >= 0 || errno != ENOENT)
            return;
    }
}

static bool all_have_signed(void)
{
    size_t ranks = (size_t)profrt_process.ranks;
    char *marks = malloc(ranks + 2);
    bool have = marks && read_small_file(roll, marks, ranks + 2) == ranks &&
                strspn(marks, (char[]){PRESENT, '\0'}) == ranks;
    free(marks);
    return have;
}

static bool read_verdict(struct roll_verdict *found)
{
    char text[1 + IDENTITY_DIGITS + 1 + RUN_NAME_SIZE] = "", *run;
    if (readlink(verdict, text, sizeof text - 1) <= 0)
        return false;
    found->has_all = *text == PRESENT;
    found->identity = strtoull(text + 1, &run, 16);
    if (*run && !strchr(run, '/'))
        profrt_format(found->run, sizeof found->run, "%s", run + 1);
    return true;
}

static struct roll_verdict agree_on_verdict(void)
{
    struct roll_verdict found = {0};
    for (int tries = 0; tries < MOST_TRIES && !read_verdict(&found); tries++) {
        char text[NAME_MAX];
        profrt_format(text, sizeof text, "%c%016lx %s", all_have_signed() ? PRESENT : ABSENT,
                      profrt_process.identity, strrchr(profrt_run_directory(), '/') + 1);
        if (!symlink(text, verdict)) {
            is_remover = true;
            continue;
        }
        if (!has_signed && errno != EEXIST)
            break;
        /* A rank that has signed must not leave while another may yet find the roll complete. */
        if (errno != EEXIST)
            unlink(roll);
        if (errno != EEXIST || tries)
            profrt_sleep(PAUSE);
    }
    return found;
}

struct roll_verdict profrt_mpi_call_roll(void)
{
    /* The launcher's ranks may each be a job of their own. */
    if (profrt_process.ranks == 1) {
        is_remover = has_signed;
        return (struct roll_verdict){.has_all = true};
    }
    return *roll ? agree_on_verdict() : (struct roll_verdict){0};
}

bool profrt_mpi_call_roll_again(void)
{
    if (launched.has_one_host)
        return false;
    if ((launched.job && launched.serves_names && profrt_mpi_all_publish_names(launched.job)) ||
        profrt_settings.mpi_join)
        return true;
    if (!launched.job)
        profrt_warn_once_per_job("this launcher does not name its job, so each rank makes a run of "
                                 "its own; if all ranks are measured, set PROF_MPI_JOIN=1");
    return false;
}

void profrt_mpi_remove_roll(bool ends_job)
{
    if (*roll && (is_remover || ends_job)) {
        profrt_remove_file(roll);
        profrt_remove_file(verdict);
        profrt_remove_directory(directory);
    }
    *roll = '\0';
}
