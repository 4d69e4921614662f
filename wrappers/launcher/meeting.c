/* A meeting is a link, .jobs/KEY-N, whose target is the run's name; the first to make it chooses.
   Beside it, KEY-N.d holds a file for each rank that has come. A rank that finds its own file
   there, or no such directory, is on the job's next `prof run`, and tries N + 1. */
#include "wrappers/launcher/meeting.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "instrumentor/support/errors.h"
#include "instrumentor/support/files.h"
#include "instrumentor/support/memory.h"
#include "instrumentor/support/strings.h"

enum {
    LATEST_ARRIVAL = 600,        /* seconds; after that, the key has come round to another job */
    FORGOTTEN_AFTER = 7 * 86400, /* seconds, for what killed jobs leave */
};

static bool make_file(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return file >= 0 && !close(file);
}

static void make_directories(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
    mkdir(path, 0777);
}

/* Ages are told by the file server's clock, which the hosts' clocks need not agree with. */
static bool is_recent(const char *link, const char *own_file)
{
    struct stat made, now;
    return !lstat(link, &made) && !stat(own_file, &now) &&
           now.st_mtime - made.st_mtime < LATEST_ARRIVAL;
}

/* False with errno set: to EEXIST if this is an earlier run's meeting. */
static bool attend(struct meeting *meeting, char *link)
{
    char name[NAME_MAX + 1] = "", *room = format_text("%s.d", link);
    char *own_file = format_text("%s/%d", room, meeting->rank);
    bool is_open = readlink(link, name, sizeof name - 1) > 0;
    if (!is_open) {
        make_directories(room);
        is_open = (!symlink(meeting->run_name, link) || errno == EEXIST) &&
                  readlink(link, name, sizeof name - 1) > 0;
    }
    bool has_joined = is_open && make_file(own_file) && is_recent(link, own_file);
    int error = is_open ? EEXIST : errno;
    if (has_joined) {
        meeting->run_name = format_text("%s", name);
        meeting->place = format_text("%s", link);
    }
    free(room);
    free(own_file);
    errno = error;
    return has_joined;
}

void meeting_join(struct meeting *meeting, const char *directory)
{
    bool is_seeking = meeting->job && meeting->ranks > 1;
    for (unsigned round = 0; is_seeking; round++) {
        char *link =
            format_text("%s/.jobs/%s-%d-%u", directory, meeting->job, meeting->ranks, round);
        is_seeking = !attend(meeting, link) && errno == EEXIST;
        free(link);
    }
    const char *chosen = getenv("PROF_RUN");
    if (chosen && *chosen)
        meeting->run_name = chosen;
}

static int remove_if_forgotten(const char *path, const struct stat *status, int type,
                               struct FTW *walk)
{
    bool is_old = type != FTW_NS && time(NULL) - status->st_mtime > FORGOTTEN_AFTER;
    if (is_old || !walk->level)
        remove(path);
    return 0;
}

/* Only a script can go on to another `prof run` in the same job. */
static bool is_whole_rank(void)
{
    char *path = format_text("/proc/%d/comm", getppid()), *name = read_file(path, NULL);
    bool is_daemon =
        name && is_one_of(name, strcspn(name, ".\n"),
                          "hydra_pmi_proxy slurmstepd orted orterun prted prterun mpirun mpiexec");
    free(path);
    free(name);
    return is_daemon;
}

static void clear_away(const struct meeting *meeting, const char *room)
{
    remove_tree(room);
    if (is_whole_rank())
        unlink(meeting->place);
    char *jobs = directory_part(room);
    nftw(jobs, remove_if_forgotten, 4, FTW_DEPTH | FTW_PHYS);
    free(jobs);
}

/* Each rank that leaves adds a link to one file, whose count of links then says how many have. */
bool meeting_leave(const struct meeting *meeting)
{
    if (!meeting->place)
        return meeting->rank == 0;
    char *room = format_text("%s.d", meeting->place), *tally = format_text("%s/left", room);
    char *own = format_text("%s-%d", tally, meeting->rank), *last = format_text("%s/last", room);
    struct stat status;
    make_file(tally);
    bool is_last = link(tally, own)
                       ? meeting->rank == 0
                       : !stat(own, &status) && status.st_nlink > (nlink_t)meeting->ranks &&
                             !rename(tally, last);
    if (is_last)
        clear_away(meeting, room);
    free(room);
    free(tally);
    free(own);
    free(last);
    return is_last;
}
