/* The ways round the C library's fork handlers and wrappers. */
#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/fork.h"
#include "runtime/core/part.h"
#include "runtime/core/process.h"
#include "runtime/fatal/isolation.h"

typedef long system_call(long number, long a, long b, long c, long d, long e, long f);

static pid_t (*next_fork)(void);
static system_call *next_syscall;

static bool start(void)
{
    next_fork = (pid_t(*)(void))dlsym(RTLD_NEXT, "_Fork");
    next_syscall = (system_call *)dlsym(RTLD_NEXT, "syscall");
    return false;
}

static struct prof_part bare_calls = {.start = start};
PROFRT_BUILT_IN_PART(bare_calls);

static long after_fork(long child)
{
    if (child)
        profrt_unlock();
    else
        profrt_start_child();
    return child;
}

/* glibc declares it only from 2.34 on. NOLINTNEXTLINE(readability-redundant-declaration) */
__attribute__((weak)) pid_t _Fork(void);

pid_t _Fork(void)
{
    profrt_start();
    if (!next_fork)
        return fork();
    profrt_lock();
    return (pid_t)after_fork(next_fork());
}

static bool is_plain_fork(long number, long flags, long stack)
{
#ifdef SYS_fork
    if (number == SYS_fork)
        return true;
#endif
    return number == SYS_clone && !(flags & (CLONE_VM | CLONE_SETTLS)) && !stack;
}

__attribute__((noinline)) static long call_with_care(long number, long a, long b, long c, long d,
                                                     long e, long f)
{
    const long words[] = {a, b, c, d, e, f};
    if (!is_plain_fork(number, a, b) || !profrt_has_record())
        return profrt_system_call(number, words);
    profrt_lock();
    return after_fork(profrt_system_call(number, words));
}

/* It names all the arguments that there may be, so that it passes them on with a jump and leaves no
   frame in a sample. */
__attribute__((weak)) system_call interposed_syscall __asm__("syscall");

__attribute__((no_sanitize("thread"))) long interposed_syscall(long number, long a, long b, long c,
                                                               long d, long e, long f)
{
    bool needs_care = !next_syscall || profrt_may_isolate(number) || is_plain_fork(number, a, b);
    return (needs_care ? call_with_care : next_syscall)(number, a, b, c, d, e, f);
}
