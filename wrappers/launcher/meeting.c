/* The launchers of one node note their coming and going in a log in its memory, so that the shared
   file system is written only for each node. When the last one present leaves, it adds an entry
   with their number to the directory LINK.left. Whoever finds all the ranks there reports. */
#include "wrappers/launcher/meeting.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "instrumentor/support/files.h"
#include "instrumentor/support/memory.h"
#include "runtime/format/scan.h"

#define LOG_PREFIX "meeting-"

struct log_entry {
    int rank;
    unsigned round;
    bool has_left;
};

static void remove_logs_of_ended_jobs(void)
{
    char pattern[PATH_MAX];
    glob_t logs;
    if (!format_node_path(pattern, LOG_PREFIX "*") || glob(pattern, GLOB_NOSORT, NULL, &logs))
        return;
    for (size_t i = 0; i < logs.gl_pathc; i++) {
        const char *at = basename(logs.gl_pathv[i]) + strlen(LOG_PREFIX);
        int id = (int)scan_field(&at, 10);
        if (!process_is_alive((struct process_name){id, scan_digits(&at, 10)}))
            unlink(logs.gl_pathv[i]);
    }
    globfree(&logs);
}

/* Locked until it is closed; -1 if there can be none. */
static int open_log(const struct launched_rank *place)
{
    char path[PATH_MAX], *name = format_text(LOG_PREFIX "%d-%" PRIu64 "-%016" PRIx64,
                                             place->launcher.id, place->launcher.start, place->job);
    int log = format_node_path(path, name)
                  ? open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR)
                  : -1;
    flock(log, LOCK_EX);
    free(name);
    return log;
}

static void add_to_log(int log, const struct meeting *meeting, bool has_left)
{
    struct log_entry entry = {meeting->place.rank, meeting->round, has_left};
    (void)!write(log, &entry, sizeof entry);
    lseek(log, 0, SEEK_SET);
}

static void make_directories(const char *directory)
{
    char *path = copy_text(directory);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
    mkdir(path, 0777);
    free(path);
}

static void agree_on_run(struct meeting *meeting, const char *directory)
{
    static char name[RUN_NAME_SIZE];
    int log = open_log(&meeting->place);
    bool is_first = true;
    meeting->round = 1;
    for (struct log_entry entry; read(log, &entry, sizeof entry) == sizeof entry; is_first = false)
        meeting->round += entry.rank == meeting->place.rank && !entry.has_left;
    add_to_log(log, meeting, false);
    if (is_first)
        remove_logs_of_ended_jobs();
    if (access(directory, F_OK))
        make_directories(directory);
    snprintf(name, sizeof name, "%s", meeting->run_name);
    format_join_job(&meeting->link, directory, &meeting->place, meeting->round, name);
    meeting->run_name = name;
    close(log);
}

void meeting_join(struct meeting *meeting, const char *directory)
{
    meeting->place = format_launched_rank();
    if (meeting->place.job && meeting->place.ranks != 1)
        agree_on_run(meeting, directory);
    const char *chosen = getenv("PROF_RUN");
    if (chosen && *chosen)
        meeting->run_name = chosen;
}

/* The number that have left since the node was last empty, if it is empty now; else 0. */
static int leave_node(const struct meeting *meeting)
{
    int log = open_log(&meeting->place), present = 0, left = 0;
    add_to_log(log, meeting, true);
    for (struct log_entry entry; read(log, &entry, sizeof entry) == sizeof entry;) {
        if (entry.round != meeting->round)
            continue;
        left = (present ? left : 0) + entry.has_left;
        present += entry.has_left ? -1 : 1;
    }
    close(log);
    return log < 0 ? 1 : present > 0 ? 0 : left;
}

/* An entry is RANK-COUNT. */
static long count_left(const char *room)
{
    long count = 0;
    DIR *entries = opendir(room);
    for (struct dirent *entry; entries && (entry = readdir(entries));)
        count += strtol(scan_past(entry->d_name, "-"), NULL, 10);
    if (entries)
        closedir(entries);
    return count;
}

/* The hosts' links and the directory of those who have left all begin with the link's name. */
static void clear_away(struct job_link *link)
{
    char *jobs = directory_part(link->path), *prefix = format_text("%s.", basename(link->path));
    DIR *entries = opendir(jobs);
    for (struct dirent *entry; entries && (entry = readdir(entries));) {
        char *path = format_text("%s%s", jobs, entry->d_name);
        if (scan_has_prefix(entry->d_name, prefix))
            remove_tree(path);
        free(path);
    }
    if (entries)
        closedir(entries);
    format_remove_job_link(link);
    free(jobs);
    free(prefix);
}

/* Removes a note that the rank may have left, and frees its name. */
static bool take_note(char *name)
{
    char path[PATH_MAX];
    bool has_note = format_node_path(path, name) && !unlink(path);
    free(name);
    return has_note;
}

bool meeting_leave(struct meeting *meeting)
{
    int rank = meeting->place.rank;
    if (!*meeting->link.path)
        return !take_note(format_text(MOVED_RANK_NOTE, meeting->run_name, rank)) &&
               (rank <= 0 || !meeting->place.job);
    if (take_note(format_text(REPORTING_RANK_NOTE, meeting->run_name, rank))) {
        clear_away(&meeting->link);
        return true;
    }
    if (!meeting->place.ranks)
        return rank == 0;
    int left = leave_node(meeting);
    if (!left)
        return false;
    char *room = format_text("%s.left", meeting->link.path);
    char *entry = format_text("%s/%d-%d", room, rank, left);
    mkdir(room, 0777);
    /* Of several that find them all, one removes the link. */
    bool is_last = !symlink(".", entry) && count_left(room) >= meeting->place.ranks &&
                   !unlink(meeting->link.path);
    if (is_last)
        clear_away(&meeting->link);
    free(room);
    free(entry);
    return is_last;
}
