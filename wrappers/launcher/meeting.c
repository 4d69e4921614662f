/* A meeting is a link, .jobs/KEY-N, whose target is the run's name; the first to make it chooses.
   Beside it, KEY-N.d holds a file for each rank that has come. A rank that finds its own file
   there, or no such directory, is on the job's next `prof run`, and tries N + 1. */
#include "wrappers/launcher/meeting.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "instrumentor/support.h"
#include "runtime/format/hash.h"
#include "runtime/format/launch.h"
#include "runtime/format/launched_rank.h"
#include "runtime/format/run_name.h"

enum {
    LATEST_ARRIVAL = 600,        /* seconds; after that, the key has come round to another job */
    FORGOTTEN_AFTER = 7 * 86400, /* seconds, for what killed jobs leave */
};

static char *new_run_name(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char name[RUN_NAME_SIZE], host[256] = "";
    gethostname(host, sizeof host - 1);
    format_run_name(name, now.tv_sec * 1000000000LL + now.tv_nsec,
                    site_finish_key(text_key(host) + (uint64_t)getpid()));
    return format_text("%s", name);
}

static void read_rank(struct meeting *meeting)
{
    static const char *const variables[][2] = {RANK_VARIABLES};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *rank = getenv(variables[i][0]), *ranks = getenv(variables[i][1]);
        if (rank && ranks) {
            meeting->rank = (int)strtol(rank, NULL, 10);
            meeting->ranks = (int)strtol(ranks, NULL, 10);
            return;
        }
    }
}

static char *read_process_file(long id, const char *name, size_t *size)
{
    char *path = format_text("/proc/%ld/%s", id, name), *text = read_file(path, size);
    free(path);
    return text;
}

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
    char name[RUN_NAME_SIZE] = "", *room = format_text("%s.d", link);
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
        free(meeting->run_name);
        meeting->run_name = format_text("%s", name);
        meeting->place = format_text("%s", link);
    }
    free(room);
    free(own_file);
    errno = error;
    return has_joined;
}

struct meeting meeting_join(const char *directory)
{
    const char *chosen = getenv("PROF_RUN");
    struct meeting meeting = {.run_name = new_run_name(), .ranks = 1};
    read_rank(&meeting);
    uint64_t key = meeting.ranks > 1 ? format_launched_rank().job : 0;
    for (unsigned round = 0; key; round++) {
        char *link =
            format_text("%s/.jobs/%016" PRIx64 "-%d-%u", directory, key, meeting.ranks, round);
        if (attend(&meeting, link) || errno != EEXIST)
            key = 0;
        free(link);
    }
    if (chosen && *chosen) {
        free(meeting.run_name);
        meeting.run_name = format_text("%s", chosen);
    }
    return meeting;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

static int remove_if_forgotten(const char *path, const struct stat *status, int type,
                               struct FTW *walk)
{
    bool is_old = type != FTW_NS && time(NULL) - status->st_mtime > FORGOTTEN_AFTER;
    return is_old || !walk->level ? remove_entry(path, status, type, walk) : 0;
}

/* Only a script can go on to another `prof run` in the same job. */
static bool is_whole_rank(void)
{
    char *name = read_process_file(getppid(), "comm", NULL);
    bool is_daemon =
        name && is_one_of(name, strcspn(name, ".\n"),
                          "hydra_pmi_proxy slurmstepd orted orterun prted prterun mpirun mpiexec");
    free(name);
    return is_daemon;
}

static void clear_away(const struct meeting *meeting, const char *room)
{
    nftw(room, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    if (is_whole_rank())
        unlink(meeting->place);
    char *jobs = format_text("%.*s", (int)(strrchr(room, '/') - room), room);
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
