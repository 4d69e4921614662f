/* A signal that is raised while its thread is in the kernel can end a poll or a sleep with EINTR.
   Each source here avoids that in its own way. A perf event that excludes the kernel fires only in
   user code. Recent kernels run CPU timers on the way back to user code, so there a timer may count
   system time too; on older ones it counts only user time, and so fires only in user code. */
#include "runtime/sampling/interrupts.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "runtime/format/scan.h"
#include "runtime/record/metrics.h"
#include "runtime/system/clock.h"
#include "runtime/system/system.h"

#define SHORTEST_WAIT (MILLISECOND / 20) /* above the jitter of reading two clocks */

enum {
    COUNTER_RATE = 500,      /* overflows for each second */
    REMOVE_ON_EXEC_BIT = 36, /* among the event's flags; older headers lack the name */
};

/* The C library's own, which no sanitizer intercepts. */
extern __attribute__((visibility("default"))) int
__sigaction(int number, const struct sigaction *action, struct sigaction *old);

struct kernel_action {
    void (*handler)(int signal, siginfo_t *info, void *context);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static interrupt_handler *take_sample;
static struct kernel_action own_action, library_action;
static int64_t period;
static double timer_rate;
static bool timers_see_kernel;
static size_t page_size;

static int64_t read_clock(pid_t thread, enum cpu_clock kind)
{
    return profrt_kernel_nanoseconds(profrt_cpu_clock(thread, kind));
}

/* A little off, so that samples do not fall in step with work that follows the clock. */
static int64_t period_of(double rate)
{
    return (int64_t)(0.9973e9 / rate);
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
    period = period_of(rate);
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    timer_rate = tick.tv_nsec > period ? 1e9 / (double)tick.tv_nsec : rate;
    timers_see_kernel = kernel_defers_timers();
    page_size = getauxval(AT_PAGESZ);
    take_sample = handler;

    /* Setting a signal's action to what it is shows how the C library returns from handlers. */
    struct sigaction unchanged;
    if (__sigaction(SIGURG, NULL, &unchanged) || __sigaction(SIGURG, &unchanged, NULL) ||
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

void interrupts_avoid_signal_stacks(void)
{
    interrupts_keep_installed();
    own_action.flags &= ~(unsigned long)SA_ONSTACK;
    exchange_action(SAMPLE_SIGNAL, &own_action, NULL);
}

bool interrupts_start(struct interrupts *interrupts, pid_t thread)
{
    interrupts->last_user = read_clock(thread, CPU_USER);
    interrupts->last_total = read_clock(thread, CPU_USER_AND_SYSTEM);
    struct sigevent notice = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
    notice._sigev_un._tid = thread;
    struct itimerspec times = {{period / SECOND, period % SECOND}, {0, period / 2 % SECOND}};
    clockid_t clock = profrt_cpu_clock(thread, timers_see_kernel ? CPU_USER_AND_SYSTEM : CPU_USER);
    interrupts->has_timer = !syscall(SYS_timer_create, clock, &notice, &interrupts->timer);
    return interrupts->has_timer && !syscall(SYS_timer_settime, interrupts->timer, 0, &times, NULL);
}

void interrupts_stop(struct interrupts *interrupts)
{
    if (interrupts->has_timer)
        syscall(SYS_timer_delete, interrupts->timer);
    perf_events_close(&interrupts->events);
    *interrupts = (struct interrupts){0};
}

static int open_descriptor(pid_t thread, struct perf_event_attr event, bool removed_on_exec)
{
    unsigned char *flags = (unsigned char *)&event.read_format + sizeof event.read_format;
    flags[REMOVE_ON_EXEC_BIT / 8] |= (unsigned char)(removed_on_exec << REMOVE_ON_EXEC_BIT % 8);
    return (int)syscall(SYS_perf_event_open, &event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Returns the mapping, or NULL. */
static void *open_event(pid_t thread, struct perf_event_attr event, size_t pages)
{
    event.size = sizeof event;
    event.exclude_kernel = event.exclude_hv = 1;
    int file = open_descriptor(thread, event, true);
    if (file < 0 && errno == EINVAL)
        file = open_descriptor(thread, event, false);
    if (file < 0)
        return NULL;
    long mapping = -1;
    if (!syscall(SYS_fcntl, file, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, thread}) &&
        !syscall(SYS_fcntl, file, F_SETSIG, SAMPLE_SIGNAL) &&
        !syscall(SYS_fcntl, file, F_SETFL, O_ASYNC))
        mapping = syscall(SYS_mmap, NULL, pages * page_size, PROT_READ | PROT_WRITE, MAP_SHARED,
                          file, 0L);
    profrt_close(file);
    return mapping == -1 ? NULL : (void *)mapping;
}

struct perf_events perf_events_open(pid_t thread, double rate, bool with_counters)
{
    struct perf_events events = {.rate = rate};
    /* An event's interrupt costs far more than the tick's, which comes anyway. So the event only
       makes up the difference. */
    if (timer_rate < 0.95 * rate)
        events.clock = open_event(
            thread,
            (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                     .config = PERF_COUNT_SW_CPU_CLOCK,
                                     .sample_period = (uint64_t)period_of(rate - timer_rate)},
            1);
    for (unsigned m = profrt_metrics.first_counter; with_counters && m < profrt_metrics.count;
         m++) {
        struct perf_event_attr event = {0};
        if (!profrt_counter_event(m, &event))
            continue;
        event.freq = 1;
        event.sample_freq = COUNTER_RATE;
        event.sample_type = PERF_SAMPLE_PERIOD;
        events.counters[m] = open_event(thread, event, 2);
    }
    return events;
}

void perf_events_close(const struct perf_events *events)
{
    if (events->clock)
        syscall(SYS_munmap, events->clock, page_size);
    for (unsigned m = 0; m < MAX_METRICS; m++)
        if (events->counters[m])
            syscall(SYS_munmap, events->counters[m], 2 * page_size);
}

/* The kernel varies the period to keep to the rate, and records each one in the mapping. */
static int64_t take_periods(struct perf_event_mmap_page *ring)
{
    const char *records = (const char *)ring + page_size;
    uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE), sum = 0;
    for (uint64_t at = ring->data_tail; at < head;) {
        const struct perf_event_header *header = (const void *)(records + at % page_size);
        if (header->type == PERF_RECORD_SAMPLE)
            sum += *(const uint64_t *)(records + (at + sizeof *header) % page_size);
        at += header->size ? header->size : page_size;
    }
    __atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
    return (int64_t)sum;
}

/* A thread is pushed aside at a tick, whose signal then arrives where it goes on. If it has also
   slept since the last sample, the watcher tells the two apart. */
static int64_t take_wait_for_processor(struct interrupts *interrupts)
{
    struct rusage usage = {0};
    syscall(SYS_getrusage, RUSAGE_THREAD, &usage);
    int64_t time_off = profrt_kernel_nanoseconds(CLOCK_MONOTONIC) - read_clock(0, CPU_EXACT);
    int64_t wait = time_off - interrupts->last_time_off;
    bool was_awake = interrupts->last_time_off && usage.ru_nvcsw == interrupts->last_sleeps;
    interrupts->last_time_off = time_off;
    interrupts->last_sleeps = usage.ru_nvcsw;
    return was_awake && wait > SHORTEST_WAIT ? wait : 0;
}

/* Only the timer sees time in the kernel. Its signal arrives where the thread comes back: in the
   system call's wrapper, or at the instruction that faulted. */
struct sample_weight interrupts_weight(struct interrupts *interrupts, enum interrupt_source source)
{
    const struct perf_events *events = &interrupts->events;
    struct sample_weight weight = {0};
    if (source == FROM_EVENT) {
        for (unsigned m = profrt_metrics.first_counter; m < profrt_metrics.count; m++)
            if (events->counters[m] && (weight.counts[m] = take_periods(events->counters[m])))
                weight.has_counts = true;
        if (!weight.has_counts && events->clock)
            weight.user =
                period_of(events->rate) + (weight.wait = take_wait_for_processor(interrupts));
        return weight;
    }
    int64_t user = read_clock(0, CPU_USER) - interrupts->last_user;
    int64_t total = read_clock(0, CPU_USER_AND_SYSTEM) - interrupts->last_total;
    interrupts->last_user += user;
    interrupts->last_total += total;
    weight.user = events->clock ? (int64_t)((double)user * timer_rate / events->rate) : user;
    weight.system = timers_see_kernel && total > user ? total - user : 0;
    weight.wait = take_wait_for_processor(interrupts);
    *(weight.system > user ? &weight.system : &weight.user) += weight.wait;
    return weight;
}
