/* A signal that is raised while its thread is in the kernel can end a poll or a sleep with EINTR.
   Each source here avoids that in its own way. A perf event that excludes the kernel fires only in
   user code. Recent kernels run CPU timers on the way back to user code, so there a timer may count
   system time too; on older ones it counts only user time, and so fires only in user code. */
#include "runtime/sampling/interrupts.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "runtime/core/clock.h"
#include "runtime/core/system.h"
#include "runtime/format/scan.h"

enum {
    SAMPLE_SIGNAL = 32,
    REMOVE_ON_EXEC_BIT = 36, /* among the event's flags; older headers lack the name */
};

/* The kernel's kinds of CPU clock. The first two advance at its ticks. */
enum cpu_clock {
    CLOCK_USER_AND_SYSTEM,
    CLOCK_USER,
    CLOCK_EXACT
};

struct kernel_action {
    void (*handler)(int signal, siginfo_t *info, void *context);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static interrupt_handler *take_sample;
static struct kernel_action own_action, library_action;
static int64_t period, event_period;
static double share_of_timer;
static bool timers_see_kernel, wants_events;

static clockid_t clock_of(pid_t thread, enum cpu_clock kind)
{
    return (clockid_t)(~(unsigned)thread << 3 | 4U | kind);
}

static int64_t read_clock(pid_t thread, enum cpu_clock kind)
{
    struct timespec time;
    return syscall(SYS_clock_gettime, clock_of(thread, kind), &time)
               ? -1
               : time.tv_sec * SECOND + time.tv_nsec;
}

int64_t thread_cpu_time(pid_t thread)
{
    return read_clock(thread, CLOCK_EXACT);
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    if (info->si_code == SI_TIMER || info->si_code == POLL_IN) {
        int error = errno;
        take_sample(info->si_code == SI_TIMER ? FROM_TIMER : FROM_EVENT, context);
        errno = error;
    } else if ((uintptr_t)library_action.handler > (uintptr_t)SIG_IGN) {
        /* It may cancel the thread, and never return. */
        profrt_restore_signals(*(const uint64_t *)&((const ucontext_t *)context)->uc_sigmask);
        library_action.handler(signal, info, context);
    }
}

static bool exchange_action(int signal, const struct kernel_action *new, struct kernel_action *old)
{
    return !syscall(SYS_rt_sigaction, signal, new, old, sizeof(uint64_t));
}

static bool kernel_defers_timers(void)
{
    struct utsname names;
    const char *release = uname(&names) ? "" : names.release;
    uintptr_t major = scan_field(&release, 10), version = 1000 * major + scan_field(&release, 10);
#if defined(__x86_64__)
    return version >= 5010;
#else
    return version >= 5016;
#endif
}

bool interrupts_install(double rate, interrupt_handler *handler)
{
    /* A little off, so that samples do not fall in step with work that follows the clock. */
    period = (int64_t)(0.9973e9 / rate);
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    timers_see_kernel = kernel_defers_timers();
    /* An event's interrupt costs far more than the tick's, which comes anyway. So the event only
       makes up the difference. */
    share_of_timer = tick.tv_nsec ? 1e9 / (double)tick.tv_nsec / rate : 1;
    wants_events = share_of_timer < 0.95;
    event_period = wants_events ? (int64_t)((double)period / (1 - share_of_timer)) : 0;
    take_sample = handler;

    /* Setting a signal's action to what it is shows how the C library returns from handlers. */
    struct sigaction unchanged;
    if (sigaction(SIGURG, NULL, &unchanged) || sigaction(SIGURG, &unchanged, NULL) ||
        !exchange_action(SIGURG, NULL, &own_action))
        return false;
    own_action.handler = on_signal;
    own_action.flags &= ~(unsigned long)(SA_RESETHAND | SA_NODEFER);
    /* On the spare stack that the core gives each thread, since a coroutine's may be small. */
    own_action.flags |= SA_SIGINFO | SA_RESTART | SA_ONSTACK;
    own_action.mask = UINT64_MAX;
    return exchange_action(SAMPLE_SIGNAL, &own_action, &library_action);
}

void interrupts_keep_installed(void)
{
    struct kernel_action present;
    if (!exchange_action(SAMPLE_SIGNAL, NULL, &present) || present.handler == on_signal)
        return;
    library_action = present;
    exchange_action(SAMPLE_SIGNAL, &own_action, NULL);
}

bool interrupts_start(struct interrupts *interrupts, pid_t thread)
{
    interrupts->last_user = read_clock(thread, CLOCK_USER);
    interrupts->last_total = read_clock(thread, CLOCK_USER_AND_SYSTEM);
    struct sigevent notice = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
    notice._sigev_un._tid = thread;
    struct itimerspec times = {{period / SECOND, period % SECOND}, {0, 1}};
    clockid_t clock = clock_of(thread, timers_see_kernel ? CLOCK_USER_AND_SYSTEM : CLOCK_USER);
    interrupts->has_timer = !syscall(SYS_timer_create, clock, &notice, &interrupts->timer);
    return interrupts->has_timer && !syscall(SYS_timer_settime, interrupts->timer, 0, &times, NULL);
}

void interrupts_stop(struct interrupts *interrupts)
{
    if (interrupts->has_timer)
        syscall(SYS_timer_delete, interrupts->timer);
    interrupts_free_event(interrupts->event);
    interrupts->has_timer = false;
    interrupts->event = NULL;
}

static int open_event(pid_t thread, bool removed_on_exec)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .sample_period = (uint64_t)event_period,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    unsigned char *flags = (unsigned char *)&event.read_format + sizeof event.read_format;
    flags[REMOVE_ON_EXEC_BIT / 8] |= (unsigned char)(removed_on_exec << REMOVE_ON_EXEC_BIT % 8);
    return (int)syscall(SYS_perf_event_open, &event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

void *interrupts_new_event(pid_t thread)
{
    int file = wants_events ? open_event(thread, true) : -1;
    if (file < 0 && wants_events && errno == EINVAL)
        file = open_event(thread, false);
    if (file < 0) {
        wants_events = wants_events && errno == ESRCH;
        return NULL;
    }
    long mapping = -1;
    if (!syscall(SYS_fcntl, file, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, thread}) &&
        !syscall(SYS_fcntl, file, F_SETSIG, SAMPLE_SIGNAL) &&
        !syscall(SYS_fcntl, file, F_SETFL, O_ASYNC))
        mapping = syscall(SYS_mmap, NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, file, 0L);
    profrt_close(file);
    return mapping == -1 ? NULL : (void *)mapping;
}

void interrupts_free_event(void *event)
{
    if (event)
        syscall(SYS_munmap, event, (size_t)getpagesize());
}

/* Only the timer sees time in the kernel. Its signal arrives where the thread comes back: in the
   system call's wrapper, or at the instruction that faulted. */
struct cpu_time interrupts_weight(struct interrupts *interrupts, enum interrupt_source source)
{
    if (source == FROM_EVENT)
        return (struct cpu_time){period, 0};
    int64_t user = read_clock(0, CLOCK_USER) - interrupts->last_user;
    int64_t total = read_clock(0, CLOCK_USER_AND_SYSTEM) - interrupts->last_total;
    interrupts->last_user += user;
    interrupts->last_total += total;
    return (struct cpu_time){interrupts->event ? (int64_t)((double)user * share_of_timer) : user,
                             timers_see_kernel ? total - user : 0};
}
