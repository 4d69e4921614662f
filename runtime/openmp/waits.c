/* Time that threads spend blocked on one another. A lock is first tried, and only one that is taken
   is timed. In a static program the linker's --wrap leads here; otherwise each routine is exported
   under the C library's own symbol versions, which only the loader will bind to. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

#include "runtime/core/measure.h"
#include "runtime/format/constructs.h"
#include "runtime/record/interpreter_code.h"

#define DEADLINE const struct timespec *deadline
#define CLOCKED clockid_t clock, DEADLINE
#define CONDITION pthread_cond_t *condition, pthread_mutex_t *mutex
#define RWLOCK pthread_rwlock_t *lock
#define JOINED pthread_t other, void **result

/* A bad clock or deadline is an error even if the lock is free, so the real call must see it. */
#define IF_VALID(clock, attempt)                                              \
    (((clock) == CLOCK_MONOTONIC || (clock) == CLOCK_REALTIME) && deadline && \
             (unsigned long)deadline->tv_nsec < 1000000000                    \
         ? (attempt)                                                          \
         : EBUSY)

/* X(name, construct, parameters, arguments, what succeeds at once or else gives EBUSY) */
/* clang-format off */
#define WAITS(X) POSIX_WAITS(X) CLOCKED_WAITS(X) C11_WAITS(X)
#define POSIX_WAITS(X) \
    X(pthread_mutex_lock, THREAD_MUTEX, (pthread_mutex_t *lock), (lock), try_mutex(lock)) \
    X(pthread_mutex_timedlock, THREAD_MUTEX, (pthread_mutex_t *lock, DEADLINE), (lock, deadline), \
      try_mutex(lock)) \
    X(pthread_rwlock_rdlock, THREAD_RWLOCK, (RWLOCK), (lock), pthread_rwlock_tryrdlock(lock)) \
    X(pthread_rwlock_wrlock, THREAD_RWLOCK, (RWLOCK), (lock), pthread_rwlock_trywrlock(lock)) \
    X(pthread_rwlock_timedrdlock, THREAD_RWLOCK, (RWLOCK, DEADLINE), (lock, deadline), \
      IF_VALID(CLOCK_REALTIME, pthread_rwlock_tryrdlock(lock))) \
    X(pthread_rwlock_timedwrlock, THREAD_RWLOCK, (RWLOCK, DEADLINE), (lock, deadline), \
      IF_VALID(CLOCK_REALTIME, pthread_rwlock_trywrlock(lock))) \
    X(pthread_spin_lock, THREAD_SPINLOCK, (pthread_spinlock_t *lock), (lock), \
      pthread_spin_trylock(lock)) \
    X(pthread_cond_wait, THREAD_CONDITION, (CONDITION), (condition, mutex), EBUSY) \
    X(pthread_cond_timedwait, THREAD_CONDITION, (CONDITION, DEADLINE), \
      (condition, mutex, deadline), EBUSY) \
    X(pthread_barrier_wait, THREAD_BARRIER, (pthread_barrier_t *barrier), (barrier), EBUSY) \
    X(pthread_join, THREAD_JOIN, (JOINED), (other, result), EBUSY) \
    X(pthread_timedjoin_np, THREAD_JOIN, (JOINED, DEADLINE), (other, result, deadline), EBUSY) \
    X(sem_wait, THREAD_SEMAPHORE, (sem_t *semaphore), (semaphore), EBUSY) \
    X(sem_timedwait, THREAD_SEMAPHORE, (sem_t *semaphore, DEADLINE), (semaphore, deadline), EBUSY)

#if __GLIBC_PREREQ(2, 31)
#define CLOCKED_WAITS(X) \
    X(pthread_mutex_clocklock, THREAD_MUTEX, (pthread_mutex_t *lock, CLOCKED), \
      (lock, clock, deadline), IF_VALID(clock, try_mutex(lock))) \
    X(pthread_rwlock_clockrdlock, THREAD_RWLOCK, (RWLOCK, CLOCKED), (lock, clock, deadline), \
      IF_VALID(clock, pthread_rwlock_tryrdlock(lock))) \
    X(pthread_rwlock_clockwrlock, THREAD_RWLOCK, (RWLOCK, CLOCKED), (lock, clock, deadline), \
      IF_VALID(clock, pthread_rwlock_trywrlock(lock))) \
    X(pthread_cond_clockwait, THREAD_CONDITION, (CONDITION, CLOCKED), \
      (condition, mutex, clock, deadline), EBUSY) \
    X(pthread_clockjoin_np, THREAD_JOIN, (JOINED, CLOCKED), (other, result, clock, deadline), \
      EBUSY) \
    X(sem_clockwait, THREAD_SEMAPHORE, (sem_t *semaphore, CLOCKED), (semaphore, clock, deadline), \
      EBUSY)
#else
#define CLOCKED_WAITS(X)
#endif

/* A static link could not tell these from the stand-ins that many programs bring for them. */
#ifdef FOR_STATIC_LINK
#define C11_WAITS(X)
#else
#define C11_WAITS(X) \
    X(mtx_lock, THREAD_MUTEX, (mtx_t *lock), (lock), TRY_C11_MUTEX(lock)) \
    X(mtx_timedlock, THREAD_MUTEX, (mtx_t *lock, DEADLINE), (lock, deadline), TRY_C11_MUTEX(lock)) \
    X(cnd_wait, THREAD_CONDITION, (cnd_t *condition, mtx_t *mutex), (condition, mutex), EBUSY) \
    X(cnd_timedwait, THREAD_CONDITION, (cnd_t *condition, mtx_t *mutex, DEADLINE), \
      (condition, mutex, deadline), EBUSY) \
    X(thrd_join, THREAD_JOIN, (thrd_t other, int *result), (other, result), EBUSY)
#endif
/* clang-format on */

#ifdef FOR_STATIC_LINK

#define DECLARE_REAL(name, construct, parameters, ...) int __real_##name parameters;
WAITS(DECLARE_REAL)
#define REAL(name) __real_##name
#define LINKAGE __attribute__((weak)) /* the program may wrap one itself */

#else

#include <dlfcn.h>

#include "wait_versions.h"

#define DECLARE_REAL(name, construct, parameters, ...) static int(*real_##name) parameters;
WAITS(DECLARE_REAL)
#define REAL(name) (LIKELY(real_##name) ? real_##name : (find_real(), real_##name))
#define LINKAGE

/* At load, because later the loader's lock may be held by a thread that waits for this one. */
__attribute__((constructor, noinline)) static void find_real(void)
{
    int saved_errno = errno;
#define X(name, construct, parameters, ...)                          \
    if (!(real_##name = (int(*) parameters)dlsym(RTLD_NEXT, #name))) \
        dlerror();
    WAITS(X)
#undef X
    errno = saved_errno;
}

#endif

/* glibc's trylock of a robust mutex that cannot be recovered fails, yet leaves it locked. A
   deadline in the past is right for those, but costs a system call, so it does not serve for all.
 */
static inline int try_mutex(pthread_mutex_t *lock)
{
    enum {
        ROBUST_KIND = 16 /* fixed, since processes with different C libraries may share a mutex */
    };
    if (LIKELY(!(lock->__data.__kind & ROBUST_KIND)))
        return pthread_mutex_trylock(lock);
    int status = REAL(pthread_mutex_timedlock)(lock, &(struct timespec){0});
    return status == ETIMEDOUT ? EBUSY : status;
}

/* An mtx_t is a POSIX mutex, and a program in an older C may have an mtx_trylock of its own. */
#define TRY_C11_MUTEX(lock) \
    (pthread_mutex_trylock((pthread_mutex_t *)(lock)) ? EBUSY : thrd_success)

/* It watches these calls itself, and would take a try for one of the program's. */
extern void __tsan_init(void) __attribute__((weak));

/* Threads without a record are those of libraries, such as MPI's, whose waiting is no loss. Waits
   inside MPI, I/O or OpenMP's barriers belong to those. */
static bool is_wanted(void)
{
    if (!profrt_this_thread || profrt_busy || profrt_has_virtual_machine)
        return false;
    enum region_kind kind = profrt_current_node()->region->kind;
    return kind_activity(kind) == ACTIVITY_COMPUTE && kind != KIND_GPU_API;
}

static struct prof_region *name_wait(const void *label)
{
    return profrt_named_region(KIND_WAIT, label);
}

static prof_frame begin_wait(enum construct construct, const void *caller)
{
    if ((construct == THREAD_CONDITION || construct == THREAD_MUTEX) &&
        profrt_is_in_interpreter(caller))
        construct = THREAD_INTERPRETER;
    return profrt_enter_site(site_finish_key(construct + 1), name_wait, construct_label(construct));
}

static void end_wait(void *frame)
{
    profrt_exit((prof_frame)frame);
}

#define LIST(...) __VA_ARGS__

/* The handler also ends the wait of a thread that is cancelled in it. */
#define DEFINE(name, construct, parameters, arguments, attempt)                            \
    __attribute__((noinline)) static int timed_##name(LIST parameters, const void *caller) \
    {                                                                                      \
        if (!is_wanted())                                                                  \
            return REAL(name) arguments;                                                   \
        int status;                                                                        \
        void *frame = (void *)begin_wait(construct, caller);                               \
        pthread_cleanup_push(end_wait, frame);                                             \
        status = REAL(name) arguments;                                                     \
        pthread_cleanup_pop(1);                                                            \
        return status;                                                                     \
    }                                                                                      \
    LINKAGE int __wrap_##name parameters;                                                  \
    int __wrap_##name parameters                                                           \
    {                                                                                      \
        if (UNLIKELY(__tsan_init))                                                         \
            return REAL(name) arguments;                                                   \
        int status = attempt;                                                              \
        return status == EBUSY ? timed_##name(LIST arguments, __builtin_return_address(0)) \
                               : status;                                                   \
    }
/* A routine that the C library lacks is not exported, so it is never called. */
WAITS(DEFINE) /* NOLINT(clang-analyzer-core.CallAndMessage) */
