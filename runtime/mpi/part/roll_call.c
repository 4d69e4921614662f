/* Ranks sign their node's board. Where that does not hold the whole job, each node's leader has an
   entry in a room, which is a directory of PROF_DIR/.jobs. The entry is made before MPI_Init, and
   is renamed afterwards to say which ranks the node has. When no entry lacks its ranks, one leader
   closes the room by renaming it, counts, and leaves the verdict there for the others. */
#include "runtime/mpi/part/roll_call.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/core/process.h"
#include "runtime/format/hash.h"
#include "runtime/format/scan.h"
#include "runtime/mpi/part/entries.h"
#include "runtime/mpi/part/name_service.h"
#include "runtime/mpi/part/team.h"
#include "runtime/output/launch.h"
#include "runtime/output/run_directory.h"
#include "runtime/record/settings.h"
#include "runtime/system/clock.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

#define VERDICT ".verdict"

/* In seconds. Only a process that was killed, or one of another job, makes anyone wait so long. */
enum {
    MEMBER_PATIENCE = 20,
    NODE_PATIENCE = 60,
    RECOUNT_INTERVAL = 2,
    VERDICT_PATIENCE = 300,
    MOST_TRIES = 100,
};

/* A set of ranks of jobs of this one's size, in which a rank may occur several times. */
struct tally {
    uint64_t count, sum_of_hashes;
    unsigned nodes, silent; /* those that have not said their ranks yet */
};

static char room_path[PATH_MAX], entry[NAME_MAX];
static int room = -1;

static int64_t in_seconds(int seconds)
{
    return profrt_nanoseconds(CLOCK_MONOTONIC) + seconds * SECOND;
}

/* Sleeps a little longer each time, up to a tenth of a second. False once the deadline has come. */
static bool pause_until(int64_t deadline, long *pause)
{
    *pause = *pause < 100 * MILLISECOND ? *pause + *pause / 2 + 20000 : *pause;
    profrt_sleep(*pause);
    return in_seconds(0) < deadline;
}

/* How many whole jobs the ranks make; 0 if they leave a remainder. */
static uint64_t whole_jobs(const struct tally *tally)
{
    uint64_t ranks = (uint64_t)profrt_process.ranks, jobs = tally->count / ranks, sum = 0;
    for (uint64_t rank = 0; rank < ranks; rank++)
        sum += site_finish_key(rank);
    return tally->count % ranks == 0 && tally->sum_of_hashes == jobs * sum ? jobs : 0;
}

/* Jobs that the launcher does not name share a room, unless the batch system tells them apart. */
static uint64_t key_of_room(void)
{
    static const char *const variables[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "JOB_ID"};
    uint64_t key = profrt_launch.job;
    for (size_t i = 0; !profrt_launch.job && i < sizeof variables / sizeof *variables; i++)
        key = site_hash_text(key + 1, getenv(variables[i]) ?: "");
    return key;
}

/* Another job may close the room, or remove .jobs as it empties it. */
static void enter_room(void)
{
    char name[64];
    profrt_format(name, sizeof name, JOBS_DIRECTORY "/roll-%016lx-%d", key_of_room(),
                  profrt_launch.ranks);
    profrt_format(entry, sizeof entry, "%016lx", profrt_process.identity);
    profrt_beside_run(room_path, name);
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        room = profrt_make_directories(room_path) ? profrt_open(room_path, O_RDONLY | O_DIRECTORY)
                                                  : -1;
        if (room >= 0 && profrt_mpi_add_entry(room, entry, "."))
            return;
        bool has_vanished = errno == ENOENT;
        profrt_close(room);
        room = -1;
        if (!has_vanished)
            return;
    }
}

static bool find_any(const char *name, void *has_any)
{
    (void)name;
    *(bool *)has_any = true;
    return false;
}

/* The last to leave removes the room. */
static void leave_room(void)
{
    if (room < 0)
        return;
    bool has_any = false;
    unlinkat(room, entry, 0);
    profrt_mpi_visit_entries(room, find_any, &has_any);
    if (!has_any) {
        unlinkat(room, VERDICT, 0);
        profrt_remove_directory(room_path);
        profrt_remove_directory(profrt_beside_run(room_path, JOBS_DIRECTORY));
    }
    profrt_close(room);
    room = -1;
}

void profrt_mpi_sign_roll(void)
{
    profrt_mpi_join_node();
    /* A process that no launcher seems to have started is most often alone. */
    if (profrt_mpi_node.is_leader && profrt_launch.rank >= 0 && profrt_launch.ranks != 1 &&
        !profrt_launch.has_one_host)
        enter_room();
}

/* An entry is NODE, and then NODE-RANKS-COUNT-SUM. */
static bool count_entry(const char *name, void *data)
{
    struct tally *tally = data;
    scan_field(&name, 16);
    tally->silent += !*name;
    if (*name && scan_field(&name, 16) == (uint64_t)profrt_process.ranks) {
        tally->nodes++;
        tally->count += scan_field(&name, 16);
        tally->sum_of_hashes += scan_field(&name, 16);
    }
    return true;
}

static struct tally count_room(void)
{
    struct tally tally = {0};
    profrt_mpi_visit_entries(room, count_entry, &tally);
    return tally;
}

static char *path_when_closed(char path[PATH_MAX], uint64_t closer)
{
    char name[64];
    return profrt_beside_run(
        path, profrt_format(name, sizeof name, JOBS_DIRECTORY "/closed-%016lx", closer));
}

/* Does nothing if another leader has been first. */
static void close_room(void)
{
    char closed[PATH_MAX], text[64];
    struct stat own, named;
    if (fstat(room, &own) || stat(room_path, &named) || own.st_ino != named.st_ino ||
        !profrt_rename(room_path, path_when_closed(closed, profrt_process.identity)))
        return;
    struct tally tally = count_room();
    int jobs = (int)whole_jobs(&tally);
    profrt_mpi_add_entry(room, VERDICT,
                         profrt_format(text, sizeof text, "%d %x %016lx", jobs > 0,
                                       jobs > 0 ? tally.nodes / (unsigned)jobs : tally.nodes,
                                       profrt_process.identity));
}

static bool read_verdict(struct roll_verdict *verdict)
{
    char text[64] = "";
    profrt_close(openat(room, ".", O_RDONLY | O_CLOEXEC)); /* makes NFS look again */
    if (readlinkat(room, VERDICT, text, sizeof text - 1) <= 0)
        return false;
    const char *at = text;
    verdict->has_all = scan_field(&at, 16);
    unsigned nodes = (unsigned)scan_field(&at, 16);
    uint64_t closer = scan_field(&at, 16);
    path_when_closed(room_path, closer);
    verdict->needs_confirming = !profrt_launch.job;
    if (profrt_launch.job || verdict->has_all) {
        verdict->nodes = nodes;
        verdict->identity = closer;
    }
    return true;
}

static void ask_other_nodes(const struct tally *own, struct roll_verdict *verdict)
{
    /* Without an entry from before MPI_Init, a node cannot know whether others are yet to come. */
    int64_t earliest = in_seconds(room < 0 ? RECOUNT_INTERVAL : 0);
    if (room < 0)
        enter_room();
    char full[NAME_MAX];
    profrt_format(full, sizeof full, "%016lx-%x-%lx-%lx", profrt_process.identity,
                  (unsigned)profrt_process.ranks, own->count, own->sum_of_hashes);
    if (room < 0 || renameat(room, entry, room, full))
        return;
    memcpy(entry, full, sizeof entry);

    int64_t recount = 0, latest = in_seconds(NODE_PATIENCE),
            deadline = in_seconds(VERDICT_PATIENCE);
    long pause = 0;
    do {
        int64_t now = in_seconds(0);
        if (now >= recount) {
            struct tally tally = count_room();
            bool is_whole = whole_jobs(&tally);
            if (tally.silent ? now >= latest || (is_whole && (profrt_launch.job || recount))
                             : is_whole || now >= earliest)
                close_room();
            recount = in_seconds(RECOUNT_INTERVAL);
        }
    } while (!read_verdict(verdict) && pause_until(deadline, &pause));
}

static struct tally count_members(struct node_board *board)
{
    struct tally tally = {0};
    board->has_one_job = true;
    for (unsigned i = 0; i < member_count(board); i++) {
        const struct node_member *member = &board->members[i];
        int ranks = member->ranks;
        tally.silent += !ranks;
        if (ranks == profrt_process.ranks) {
            tally.count++;
            tally.sum_of_hashes += site_finish_key((uint64_t)member->rank);
        }
        board->has_one_job &= ranks == profrt_process.ranks;
        for (unsigned j = 0; board->has_one_job && j < i; j++)
            board->has_one_job = board->members[j].rank != member->rank;
    }
    return tally;
}

static void give_verdict(struct node_board *board)
{
    struct roll_verdict *verdict = &board->verdict;
    *verdict = (struct roll_verdict){.nodes = 1, .identity = profrt_process.identity};
    profrt_format(verdict->run, sizeof verdict->run, "%s", basename(profrt_run_directory()));
    board->leaders_rank = profrt_process.rank;

    profrt_mpi_close_node();
    struct tally tally;
    int64_t deadline = in_seconds(profrt_process.ranks > 1 ? MEMBER_PATIENCE : 0);
    for (long pause = 0; (tally = count_members(board)).silent && pause_until(deadline, &pause);)
        continue;
    verdict->has_all = whole_jobs(&tally);
    verdict->needs_confirming = !board->has_one_job;
    if (!verdict->has_all && !(profrt_launch.job && profrt_launch.has_one_host))
        ask_other_nodes(&tally, verdict);
    leave_room();
    board->has_verdict = true;
    profrt_mpi_wake_node(&board->has_verdict);
}

struct roll_verdict profrt_mpi_call_roll(void)
{
    struct node *node = &profrt_mpi_node;
    node->self->rank = profrt_process.rank;
    node->self->ranks = profrt_process.ranks;
    if (node->is_leader)
        give_verdict(node->board);
    /* The launcher's ranks may each be a job of their own. */
    if (profrt_process.ranks == 1)
        return (struct roll_verdict){.has_all = true, .nodes = 1};
    for (int64_t deadline = in_seconds(MEMBER_PATIENCE + VERDICT_PATIENCE + RECOUNT_INTERVAL);
         !node->board->has_verdict && in_seconds(0) < deadline;)
        profrt_mpi_wait_on_node(&node->board->has_verdict, false, SECOND);
    return node->board->has_verdict ? node->board->verdict : (struct roll_verdict){0};
}

bool profrt_mpi_all_are_measured(const struct roll_verdict *verdict)
{
    if (profrt_settings.mpi_join)
        return true;
    if (verdict->has_all)
        return !verdict->needs_confirming || profrt_mpi_all_answer();
    return profrt_launch.job && profrt_launch.serves_names && !profrt_launch.has_one_host &&
           profrt_mpi_all_publish_names(profrt_launch.job);
}
