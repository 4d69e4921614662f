#include "runtime/mpi/part/alarm.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/clock.h"
#include "runtime/core/process.h"
#include "runtime/core/storage.h"
#include "runtime/core/system.h"
#include "runtime/core/text.h"
#include "runtime/mpi/part/job.h"

enum {
    MOST_MEMBERS = 4000,
    PATIENCE = 2000000000, /* nanoseconds */
};

#define NEVER_ANSWERS UINT_MAX

static struct board {
    atomic_uint alarms, members;
    atomic_uint answered[MOST_MEMBERS]; /* the last alarm that each has dealt with */
} * _Atomic board;

static char board_path[64];
static atomic_bool is_hidden = true;
static unsigned member;
static atomic_bool has_sounded;
static __thread bool is_listener;

static void wake(struct board *shared, unsigned members)
{
    syscall(SYS_futex, &shared->alarms, FUTEX_WAKE_BITSET, INT_MAX, NULL, NULL, members);
}

static unsigned own_bit(void)
{
    return 1U << member % 32;
}

static void *listen_on(void *memory)
{
    struct board *shared = memory;
    is_listener = true;
    for (unsigned heard = 0; board;) {
        /* The time limit ends a listener that missed being stopped. */
        struct timespec until = {profrt_nanoseconds(CLOCK_MONOTONIC) / SECOND + 60, 0};
        syscall(SYS_futex, &shared->alarms, FUTEX_WAIT_BITSET, heard, &until, NULL, own_bit());
        unsigned before = heard;
        heard = shared->alarms;
        if (heard != before && board) {
            profrt_save(STATE_RUNNING, 0);
            atomic_compare_exchange_strong(&shared->answered[member], &before, heard);
        }
    }
    return NULL;
}

static struct board *map_board(const char *path)
{
    struct stat status;
    void *memory = MAP_FAILED;
    int file = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (file < 0)
        return NULL;
    /* Another user may have planted it; and a page that cannot be had would raise SIGBUS. */
    if (!fstat(file, &status) && status.st_uid == geteuid() &&
        !fallocate(file, 0, 0, sizeof(struct board)))
        memory = mmap(NULL, sizeof(struct board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

void profrt_mpi_hide_alarm(void)
{
    if (!atomic_exchange(&is_hidden, true))
        profrt_remove_file(board_path);
}

void profrt_mpi_listen_for_alarm(void)
{
    if (profrt_process.ranks == 1)
        return;
    profrt_format(board_path, sizeof board_path, "/dev/shm/prof-%016lx", profrt_mpi_job.identity);
    struct board *shared = map_board(board_path);
    is_hidden = !shared;
    if (!shared || (member = shared->members++) >= MOST_MEMBERS)
        return;
    board = shared;
    pthread_t listener;
    uint64_t signals = profrt_block_signals();
    if (pthread_create(&listener, NULL, listen_on, shared))
        shared->answered[member] = NEVER_ANSWERS;
    else
        pthread_detach(listener);
    profrt_restore_signals(signals);
}

void profrt_mpi_stop_listening(void)
{
    profrt_mpi_hide_alarm();
    struct board *shared = atomic_exchange(&board, NULL);
    if (shared) {
        shared->answered[member] = NEVER_ANSWERS;
        wake(shared, own_bit());
    }
}

unsigned profrt_mpi_sound_alarm(void)
{
    struct board *shared = board;
    if (!shared || atomic_exchange(&has_sounded, true))
        return 0;
    profrt_mpi_hide_alarm();
    unsigned alarm = ++shared->alarms;
    wake(shared, FUTEX_BITSET_MATCH_ANY);
    return alarm;
}

void profrt_mpi_await_answers(unsigned alarm)
{
    struct board *shared = board;
    if (!shared || !alarm)
        return;
    shared->answered[member] = NEVER_ANSWERS;
    int64_t deadline = profrt_nanoseconds(CLOCK_MONOTONIC) + PATIENCE;
    for (unsigned other = 0; other < shared->members && other < MOST_MEMBERS; other++)
        while (shared->answered[other] < alarm && profrt_nanoseconds(CLOCK_MONOTONIC) < deadline)
            profrt_sleep(1000000);
}

bool profrt_mpi_alarm_is_own(void)
{
    return is_listener && has_sounded;
}
