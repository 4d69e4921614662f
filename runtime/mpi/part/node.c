#include "runtime/mpi/part/node.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/output/launch.h"
#include "runtime/system/clock.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

enum {
    MOST_TRIES = 3
};

struct node profrt_mpi_node;

static char path[PATH_MAX];
static int kept_file = -1;
static ino_t inode;

/* Under a launcher that gives no rank, the ranks may at least have one parent. */
static bool choose_path(void)
{
    struct process_name launcher = profrt_launch.launcher;
    if (profrt_launch.job && profrt_launch.has_one_host)
        launcher = (struct process_name){0};
    else if (profrt_launch.rank < 0)
        launcher = (struct process_name){getppid(), format_process_field(getppid(), FIELD_START)};
    char name[NAME_MAX];
    return format_node_path(path, profrt_format(name, sizeof name, "node-%016lx-%d-%d-%lu",
                                                profrt_launch.job, profrt_launch.ranks, launcher.id,
                                                launcher.start));
}

static struct node_board *map_board(int file)
{
    struct stat status;
    struct node_board *board = MAP_FAILED;
    /* A page that cannot be had would raise SIGBUS. */
    if (!fstat(file, &status) && !fchmod(file, 0600) && !fallocate(file, 0, 0, sizeof *board))
        board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    inode = status.st_ino;
    return board == MAP_FAILED ? NULL : board;
}

/* The leader holds a lock for life. So a board that has had one, but is not locked, was left by a
   job that was killed as it started. */
static bool join_shared_board(struct node *node)
{
    int file = profrt_move_aside(profrt_open(path, O_RDWR | O_CREAT | O_NOFOLLOW));
    struct node_board *board = file < 0 ? NULL : map_board(file);
    node->is_leader = board && !fcntl(file, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK});
    bool is_stale = node->is_leader && atomic_exchange(&board->has_leader, true);
    unsigned number = board && !is_stale ? board->count++ : MOST_MEMBERS;
    if (number < MOST_MEMBERS) {
        node->board = board;
        node->self = &board->members[number];
        kept_file = file;
        return true;
    }
    if (is_stale)
        profrt_remove_file(path);
    if (board)
        munmap(board, sizeof *board);
    profrt_close(file);
    return false;
}

void profrt_mpi_join_node(void)
{
    static struct node_board own;
    bool has_path = profrt_launch.ranks != 1 && choose_path();
    for (int tries = 0; has_path && tries < MOST_TRIES; tries++)
        if (join_shared_board(&profrt_mpi_node))
            return;
    *path = '\0';
    own.count = 1;
    profrt_mpi_node = (struct node){&own, own.members, true};
}

void profrt_mpi_close_node(void)
{
    if (*path)
        profrt_remove_file(path);
    *path = '\0';
}

/* Opened anew, to have a lock and an offset of its own. The program may have closed the one that
   was kept, and given its number to another file. */
int profrt_mpi_lock_node(void)
{
    char link[64];
    struct stat status;
    profrt_format(link, sizeof link, "/proc/self/fd/%d", kept_file);
    if (!profrt_mpi_node.board->has_one_job || stat(link, &status) || status.st_ino != inode)
        return -1;
    return profrt_open_locked(link, O_RDWR);
}

void profrt_mpi_wait_on_node(atomic_uint *word, unsigned value, int64_t nanoseconds)
{
    struct timespec span = {nanoseconds / SECOND, nanoseconds % SECOND};
    syscall(SYS_futex, word, FUTEX_WAIT, value, &span);
}

void profrt_mpi_wake_node(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}
