#include "runtime/system/system.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "runtime/format/own_io.h"
#include "runtime/system/clock.h"
#include "runtime/system/raw_syscall.h"

int profrt_open(const char *path, int flags)
{
    int descriptor = (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0666);
    struct stat status;
    /* The program's umask may shut out even the owner. */
    if (descriptor >= 0 && (flags & O_CREAT) && !syscall(SYS_fstat, descriptor, &status) &&
        (status.st_mode & 0600) != 0600)
        syscall(SYS_fchmod, descriptor, (status.st_mode & 0777) | 0600);
    return descriptor;
}

void profrt_close(int descriptor)
{
    syscall(SYS_close, descriptor);
}

int profrt_open_locked(const char *path, int flags)
{
    int file = profrt_open(path, flags);
    for (int tries = 0; file >= 0 && syscall(SYS_flock, file, LOCK_EX | LOCK_NB); tries++) {
        if (errno != EWOULDBLOCK || tries == 5000) {
            profrt_close(file);
            return -1;
        }
        profrt_sleep(1000000);
    }
    return file;
}

void profrt_unlock_and_close(int descriptor)
{
    syscall(SYS_flock, descriptor, LOCK_UN); /* a child of fork may share it */
    profrt_close(descriptor);
}

int profrt_move_aside(int descriptor)
{
    struct rlimit limit = {0};
    syscall(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    long lowest = limit.rlim_cur / 2 < FD_SETSIZE ? (long)limit.rlim_cur / 2 : FD_SETSIZE;
    int moved = descriptor < 0 ? -1 : (int)syscall(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, lowest);
    if (moved < 0)
        return descriptor;
    profrt_close(descriptor);
    return moved;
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
        long written = count_own_io(descriptor, true, syscall(SYS_write, descriptor, next, size));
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

bool profrt_write_at(int descriptor, uint64_t offset, const void *bytes, size_t size)
{
    return syscall(SYS_lseek, descriptor, offset, SEEK_SET) >= 0 &&
           profrt_write_all(descriptor, bytes, size);
}

bool profrt_rename(const char *from, const char *to)
{
    return !syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}

void profrt_remove_file(const char *path)
{
    syscall(SYS_unlinkat, AT_FDCWD, path, 0);
}

void profrt_remove_directory(const char *path)
{
    syscall(SYS_unlinkat, AT_FDCWD, path, AT_REMOVEDIR);
}

int profrt_getpid(void)
{
    return (int)syscall(SYS_getpid);
}

int profrt_gettid(void)
{
    return (int)syscall(SYS_gettid);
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

__attribute__((no_sanitize("thread"))) int profrt_signal_stack(const stack_t *stack, stack_t *old)
{
    long result = profrt_raw_syscall(SYS_sigaltstack, (long)stack, (long)old, 0, 0, 0, 0);
    if (result < 0)
        errno = (int)-result;
    return result < 0 ? -1 : 0;
}
