/* Counters' descriptors must not take numbers that the program needs, be read once it has closed
   them and opened files of its own, or outlast an exec. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/papi/group.h"
#include "runtime/system/mutex.h"
#include "runtime/system/system.h"

enum {
    AMPLE_LIMIT = 1 << 14 /* above this, the kernel's table would grow large for little gain */
};

static struct prof_mutex opening;

/* The child of a fork must not wait for a thread of its parent's. */
static void forget_opener(void)
{
    opening = (struct prof_mutex){.holder = NULL};
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_opener);
}

/* A descriptor stays good above the limit, where it takes nothing from the program. */
static int copy_above_limit(int descriptor)
{
    struct rlimit usual, raised, found;
    if (getrlimit(RLIMIT_NOFILE, &usual) || usual.rlim_cur >= usual.rlim_max ||
        usual.rlim_cur > AMPLE_LIMIT)
        return -1;
    raised = (struct rlimit){usual.rlim_max, usual.rlim_max};
    if (prlimit(0, RLIMIT_NOFILE, &raised, &usual))
        return -1;
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, usual.rlim_cur);
    /* Another thread may have set a limit meanwhile. */
    if (!prlimit(0, RLIMIT_NOFILE, &usual, &found) && found.rlim_cur != raised.rlim_cur)
        setrlimit(RLIMIT_NOFILE, &found);
    return copy;
}

static int move_out_of_the_way(int low)
{
    int high = copy_above_limit(low);
    if (high >= 0) {
        profrt_close(low);
        return high;
    }
    if ((high = profrt_move_aside(low)) != low)
        return high;
    profrt_close(low);
    errno = EMFILE;
    return -1;
}

int open_counter(struct perf_event_attr *request, int thread, int processor, int leader)
{
    profrt_mutex_take(&opening);
    int counter =
        (int)syscall(SYS_perf_event_open, request, thread, processor, leader, PERF_FLAG_FD_CLOEXEC);
    counter = counter < 0 ? -1 : move_out_of_the_way(counter);
    int error = errno;
    profrt_mutex_release(&opening);
    errno = error;
    return counter;
}
