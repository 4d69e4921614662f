#include "runtime/format/job_link.h"

#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "runtime/format/scan.h"

enum {
    LONGEST_LAUNCH = 600,        /* seconds by which one host's launcher may follow another's */
    FORGOTTEN_AFTER = 7 * 86400, /* seconds */
    JOBS_PER_SWEEP = 64,
    MOST_TRIES = 100,
    ENTRY_SIZE = PATH_MAX + sizeof(struct utsname),
};

static char *entry_of_host(char entry[ENTRY_SIZE], const struct job_link *link)
{
    struct utsname host;
    uname(&host);
    snprintf(entry, ENTRY_SIZE, "%s.%s", link->path, host.nodename);
    return entry;
}

static time_t start_of(struct process_name process)
{
    struct timespec since_boot;
    clock_gettime(CLOCK_BOOTTIME, &since_boot);
    return time(NULL) - since_boot.tv_sec + (time_t)process.start / sysconf(_SC_CLK_TCK);
}

/* A launcher's name for a job may come round again. This host's entry says which launcher it was
   made under. */
static bool is_of_earlier_job(const struct job_link *link, const struct launched_rank *place,
                              bool *has_entry)
{
    char entry[ENTRY_SIZE], text[64] = "";
    if ((*has_entry = readlink(entry_of_host(entry, link), text, sizeof text - 1) > 0)) {
        const char *at = text;
        int id = (int)scan_field(&at, 10);
        return !process_is_alive((struct process_name){id, scan_digits(&at, 10)});
    }
    struct stat status;
    return !lstat(link->path, &status) &&
           status.st_mtime < start_of(place->launcher) - LONGEST_LAUNCH;
}

/* Another job may remove the directory as it empties it. */
static bool make_link(struct job_link *link, const char *jobs, const char *target, const char *path)
{
    for (int tries = 0; symlink(target, path); tries++)
        if (errno != ENOENT || tries == MOST_TRIES || (mkdir(jobs, 0777) && errno != EEXIST))
            return false;
    link->has_made_any = true;
    return true;
}

static int remove_if_forgotten(const char *path, const struct stat *status, int type,
                               struct FTW *walk)
{
    if (walk->level && type != FTW_NS && time(NULL) - status->st_mtime > FORGOTTEN_AFTER)
        remove(path);
    return 0;
}

void format_join_job(struct job_link *link, const char *runs, const struct launched_rank *place,
                     unsigned round, char name[RUN_NAME_SIZE])
{
    char jobs[PATH_MAX - 64], entry[ENTRY_SIZE], agreed[RUN_NAME_SIZE] = "", launcher[64];
    snprintf(jobs, sizeof jobs, "%s/" JOBS_DIRECTORY, runs);
    bool has_entry;
    unsigned reuses = 0;
    do
        snprintf(link->path, sizeof link->path, "%s/%016" PRIx64 "-%u-%u", jobs, place->job, round,
                 reuses++);
    while (is_of_earlier_job(link, place, &has_entry));

    if (readlink(link->path, agreed, sizeof agreed - 1) <= 0) {
        /* Jobs that were killed, or that never started MPI, leave their links. */
        if (make_link(link, jobs, name, link->path) && place->job % JOBS_PER_SWEEP == 0)
            nftw(jobs, remove_if_forgotten, 4, FTW_DEPTH | FTW_PHYS);
        if (readlink(link->path, agreed, sizeof agreed - 1) <= 0) {
            *link->path = '\0';
            return;
        }
    }
    if (*agreed != '.' && !strchr(agreed, '/'))
        memcpy(name, agreed, sizeof agreed);
    snprintf(launcher, sizeof launcher, "%d %" PRIu64, place->launcher.id, place->launcher.start);
    if (!has_entry)
        make_link(link, jobs, launcher, entry_of_host(entry, link));
}

void format_remove_job_link(struct job_link *link)
{
    char entry[ENTRY_SIZE];
    if (!*link->path)
        return;
    unlink(link->path);
    unlink(entry_of_host(entry, link));
    *strrchr(link->path, '/') = '\0';
    rmdir(link->path);
    *link->path = '\0';
}
