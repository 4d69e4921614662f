#include "runtime/core/system.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "runtime/core/clock.h"

#define SIGNAL_BIT(signal) ((uint64_t)1 << ((signal)-1))

int profrt_open(const char *path, int flags)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0666);
}

void profrt_close(int descriptor)
{
    syscall(SYS_close, descriptor);
}

/* Takes back the signal that a failed write has just made pending. */
static void discard_signal(int signal)
{
    uint64_t set = SIGNAL_BIT(signal);
    syscall(SYS_rt_sigtimedwait, &set, NULL, &(struct timespec){0}, sizeof set);
}

bool profrt_write_all(int descriptor, const void *bytes, size_t size)
{
    uint64_t mask = profrt_block_signals();
    int error = 0;
    for (const char *next = bytes; size && !error;) {
        long written = syscall(SYS_write, descriptor, next, size);
        if (written > 0) {
            next += written;
            size -= (size_t)written;
        } else if (!written || errno != EINTR) {
            error = written ? errno : EIO;
        }
    }
    if (error == EPIPE || error == EFBIG)
        discard_signal(error == EPIPE ? SIGPIPE : SIGXFSZ);
    profrt_restore_signals(mask);
    if (error)
        errno = error;
    return !error;
}

size_t profrt_read_file(const char *path, char *text, size_t capacity)
{
    size_t size = 0;
    int descriptor = profrt_open(path, O_RDONLY);
    if (descriptor >= 0) {
        long got;
        while ((got = syscall(SYS_read, descriptor, text + size, capacity - 1 - size)) > 0)
            size += (size_t)got;
        profrt_close(descriptor);
    }
    text[size] = '\0';
    return size;
}

int profrt_getpid(void)
{
    return (int)syscall(SYS_getpid);
}

static struct timespec span_of(int64_t nanoseconds)
{
    return (struct timespec){nanoseconds / SECOND, nanoseconds % SECOND};
}

void profrt_sleep(long nanoseconds)
{
    struct timespec span = span_of(nanoseconds);
    syscall(SYS_nanosleep, &span, NULL);
}

void profrt_wait_while(atomic_uint *word, unsigned value, int64_t nanoseconds)
{
    int error = errno;
    struct timespec span = span_of(nanoseconds);
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, nanoseconds == FOR_EVER ? NULL : &span);
    errno = error;
}

void profrt_wake(atomic_uint *word, int most_sleepers)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, most_sleepers);
}

uint64_t profrt_block_signals(void)
{
    /* A blocked fault would kill the process at once, with no handler and no profile. */
    uint64_t blocked = ~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGFPE) |
                         SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGSYS));
    uint64_t mask = 0;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, &mask, sizeof mask);
    return mask;
}

void profrt_restore_signals(uint64_t mask)
{
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}
